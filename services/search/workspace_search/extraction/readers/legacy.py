"""Word and PowerPoint 97-2003, through dochan."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from typing import Any

from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import prose, table
from ..marks import raised
from ..model import damaged, password_protected
from .flow import cell_text, labelled


def parse(reader: Any, data: bytes, draft: Draft) -> Any:
    # dochan wants a path. A file with no name leaves no copy behind if this process is killed.
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        document = reader.read(f"/dev/fd/{file.fileno()}")
    # It raises nothing: what went wrong is only in this list.
    failures = [error for error in document.errors if error.startswith("ERR")]
    if any(re.search("암호|encrypt", error, re.IGNORECASE | re.ASCII) for error in failures):
        raise password_protected()
    if failures:
        raise damaged("its streams cannot be read")
    if any(re.search("limit|budget|truncat|fallback|legacy text|상한|한도", error) for error in document.errors):
        draft.remark("parts of this file may be missing: it is damaged or very large")
    return document


def blocks(elements: Iterable[Any]) -> Iterator[Element]:
    for element in elements:
        if hasattr(element, "rows"):
            yield table([cell_text(blocks(cell.paragraphs)) for cell in row] for row in element.rows)
        elif hasattr(element, "runs"):
            yield prose("".join(map(_run_text, element.runs)).replace("~~~~", ""), heading=element.is_heading)
        elif hasattr(element, "paragraphs"):
            yield from labelled(element.type, blocks(element.paragraphs))
        elif hasattr(element, "script"):
            yield prose(element.latex or element.script)
        yield from blocks(getattr(element, "caption", ()))


def _run_text(run: Any) -> str:
    text = raised(run.text) if run.superscript else str(run.text)
    return f"~~{text}~~" if run.strikeout and text.strip() else text
