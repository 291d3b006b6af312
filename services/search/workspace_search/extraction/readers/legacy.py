"""Word and PowerPoint 97-2003, through dochan."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import Enclosed, Merge, prose, table
from ..marks import blended, joined, lowered, raised, struck
from ..model import damaged, password_protected
from . import read_picture
from .flow import cell_text, enclosed_in, labelled

_PROPERTIES = "\x05SummaryInformation"  # dochan puts the title and the author among the paragraphs.
# The size of letters that have the colour of their background. dochan's runs have no colour.
UNSEEN_SIZE = -1.0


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


def blocks(elements: Iterable[Any], draft: Draft) -> Iterator[Element]:
    for element in elements:
        if getattr(getattr(element, "provenance", None), "path", None) == _PROPERTIES:
            draft.title = element.text if element.is_heading else draft.title
        elif hasattr(element, "rows"):
            yield from _table(element.rows, draft)
        elif hasattr(element, "runs"):
            yield prose(joined("".join(map(_run_text, element.runs))), heading=element.is_heading)
        elif hasattr(element, "paragraphs"):
            yield from labelled(element.type, blocks(element.paragraphs, draft))
        elif hasattr(element, "script"):
            yield prose(element.latex or element.script)
        elif hasattr(element, "image_data"):
            yield Enclosed(partial(read_picture, element.image_data, draft))
        yield from blocks(getattr(element, "caption", ()), draft)


def _table(rows: list[list[Any]], draft: Draft) -> list[Element]:
    cells = [[list(blocks(cell.paragraphs, draft)) for cell in row] for row in rows]
    merged = [
        Merge(number, column, number + cell.row_span - 1, column + cell.col_span - 1)
        for number, row in enumerate(rows, 1)
        for column, cell in enumerate(row)
        if cell.row_span * cell.col_span > 1
    ]
    pictures = enclosed_in(block for row in cells for cell in row for block in cell)
    return [table((list(map(cell_text, row)) for row in cells), merged), *pictures]


def _run_text(run: Any) -> str:
    text = raised(run.text) if run.superscript else lowered(run.text) if run.subscript else str(run.text)
    text = struck(text) if run.strikeout else text
    return blended(text) if run.font_size_pt == UNSEEN_SIZE else text
