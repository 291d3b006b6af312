"""Word 97-2003, and the text of Word 6 and 95."""

import io
import re
import struct
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import olefile
from dochan.model.document import TextRun
from dochan.office_binary import doc_binary, doc_structure
from dochan.office_binary.doc import DOCReader

from ai_workspace.common.decoding import decode

from ..draft import Draft
from ..marks import blended
from ..model import ExtractionError, password_protected
from .doc_colours import EFFECTS, VALUES, DocColours
from .doc_lists import Lists
from .embedded import read_storages
from .legacy import blocks, parse

_WORD_95 = range(101, 106)
_FAST_SAVED, _ENCRYPTED, _SECOND_TABLE, _WIDE = 0x4, 0x100, 0x200, 0x1000
_FIELD_CODE = re.compile(rb"\x13[^\x13\x14\x15]*[\x14\x15]")

# dochan knows neither hidden text, nor a double strike, nor lists, nor colours. Its version is pinned for these.
doc_binary._BOOL_SPRMS |= {0x083C: "hidden", 0x2A53: "double_strike"} | EFFECTS
doc_binary._VALUE_SPRMS |= {0x460B: "list", 0x260A: "list_depth"} | VALUES


_stored_look, _stored_text = doc_binary.DocBinary.char_props, doc_binary.DocBinary.display_text


def _look(*arguments: Any) -> Any:
    """Each has a name of its own until here, or "not hidden" would bring deleted text back."""
    look = _stored_look(*arguments)
    return look | {
        known: True for own, known in (("hidden", "deleted"), ("double_strike", "strikeout")) if look.get(own)
    }


def _text(binary: Any, text: str, look: dict[str, Any]) -> str:
    shown = str(_stored_text(binary, text, look))
    return blended(shown) if look.get("unseen") else shown


doc_binary.DocBinary.char_props, doc_binary.DocBinary.display_text = _look, _text


class _Renderer(doc_structure.StructureRenderer):  # type: ignore[misc]
    lists: Lists | None = None

    @cached_property
    def _colours(self) -> DocColours:
        return DocColours(self.binary)

    def _chunks(self, record: Any) -> Iterator[tuple[int, str, dict[str, Any]]]:
        for position, text, look in super()._chunks(record):
            yield position, text, look | {"unseen": True} if self._colours.is_unseen(record, look) else look

    def paragraph(self, record: Any) -> Any:
        found = super().paragraph(record)
        label = self.lists and self.lists.next_label(record.props.get("list", 0), record.props.get("list_depth", 0))
        if label and found and hasattr(found[0], "runs"):
            found[0].runs.insert(0, TextRun(f"{label} "))
        return found


doc_structure.StructureRenderer = _Renderer


def read(data: bytes, draft: Draft) -> None:
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        stream = container.openstream("WordDocument").read()
        version, flags = struct.unpack_from("<2xH6xH", stream)
        if flags & _ENCRYPTED:
            raise password_protected()
        if version in _WORD_95:
            _read_word_95(stream, flags, draft)
            return
        try:
            _Renderer.lists = Lists(stream, container.openstream(f"{int(bool(flags & _SECOND_TABLE))}Table").read())
        except (OSError, struct.error):
            _Renderer.lists = None
            draft.unread("automatic numbers")
        _read_sections(data, draft)
        read_storages(container, r"ObjectPool/[^/]+", draft)


def _read_sections(data: bytes, draft: Draft) -> None:
    margins = set()  # Each section repeats its header and footer.
    for section in parse(DOCReader(), data, draft).sections:
        for block in blocks(section.elements, draft):
            if block.text not in margins:
                draft.extend([block])
            if block.text.startswith(("[header] ", "[footer] ")):
                margins.add(block.text)


def _read_word_95(stream: bytes, flags: int, draft: Draft) -> None:
    if flags & (_FAST_SAVED | _WIDE):  # Its text lies in pieces, among deleted ones.
        raise ExtractionError("unsupported", "This kind of Word 95 file is not read. Save a copy as DOCX.")
    start, end = struct.unpack_from("<II", stream, 0x18)
    stored = re.sub(
        rb"\x07+", lambda ends: b" | " * (len(ends[0]) - 1) + b"\r" if len(ends[0]) > 1 else b" | ", stream[start:end]
    )
    draft.unread("this Word 95 file's pictures, strike-through, superscript, tracked changes and empty cells")
    draft.add(decode(re.sub(rb"[\x00-\x08\x0e-\x1f]", b"", _FIELD_CODE.sub(b"", stored).replace(b"\x1e", b"-"))))
