"""HWP 5, distribution copies included. syhwp opens the file and nests its records."""

import contextlib
import io
import re
import struct
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, TypeAlias

import olefile
import syhwp
from syhwp import _hwp5
from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import Enclosed, Merge, prose, table
from ..marks import blended, joined, unread
from ..model import ExtractionError, damaged, password_protected
from . import read_pasted_scans, read_picture
from .embedded import read_object
from .flow import cell_text, enclosed_in, is_frame, labelled
from .hwp_grounds import grounds_in
from .hwp_info import number_at, read_info

Record: TypeAlias = Any  # With a tag, a payload and children.

_LOCKED = 0x10 | 0x100 | 0x400  # The header's flags for DRM, certificate encryption and certificate DRM.
_PARAGRAPH, _TEXT, _STYLE_RUNS, _CONTROL, _LIST, _TABLE = 66, 67, 68, 71, 72, 77
_OBJECT, _PICTURE, _EQUATION, _FORM = 84, 85, 88, 91
# The first of these take eight code units, whose middle six are binary data; the rest take one.
_CONTROL_CHARACTER = re.compile(r"[\x01-\x09\x0b\x0c\x0e-\x17].{0,7}|[\x00-\x1f]", re.DOTALL)
_HAS_RECORD = "\x01\x02\x03\x0b\x0c\x0e\x0f\x10\x11\x12\x15\x16\x17"
_SHOWN = {"\t": "\t", "\n": "\n", "\r": "\n", "\x18": "-", "\x1e": " ", "\x1f": " "}
_LABELS = {b"head": "header", b"foot": "footer", b"fn  ": "footnote", b"en  ": "endnote", b"tcmt": "comment"}
_CAPTION_NUMBERS = (3, 4, 5)  # Of a figure, a table or an equation.
_PICTURE_NAME = re.compile(r".*\.(png|jpe?g|bmp)", re.IGNORECASE | re.ASCII)
_MOST_CELLS = 5_000_000


def read(data: bytes, draft: Draft) -> None:
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        flags = number_at(container.openstream("FileHeader").read(), 36, 4)
        if flags & _LOCKED:
            raise ExtractionError(
                "encrypted", "The file is locked by a certificate or document security software (DRM)."
            )
        _hwp5._inflate = partial(_inflate, draft=draft)  # Its own takes half a section for the whole.
        try:
            _, sections = _hwp5._read_hwp5(io.BytesIO(data))
        except syhwp.EncryptedDocumentError:
            raise password_protected() from None
        info = container.openstream("DocInfo").read() if container.exists("DocInfo") else b""
        document = _Document(container, _inflate(info, draft) if info and flags & 1 else info, draft)
        for records in sections:
            draft.extend(document.section(_hwp5._build_tree(records)))
        read_pasted_scans(document.other_pictures(), draft)


def _inflate(packed: bytes, draft: Draft) -> bytes:
    stream = zlib.decompressobj(-zlib.MAX_WBITS)
    content = stream.decompress(packed, draft.limits.unpacked_bytes + 1)
    draft.unpack(len(content))
    if not stream.eof:
        raise zlib.error("the stream is cut short")
    return content


def _kind(control: Record) -> bytes:
    return bytes(control.payload[:4][::-1])


def _payload(parent: Record, tag: int) -> bytes:
    return b"".join(record.payload for record in parent.children if record.tag == tag)


class _Document:
    def __init__(self, container: Any, info: bytes, draft: Draft) -> None:
        self._container, self._draft = container, draft
        self._styles, self._items = read_info(info)
        self._streams = {
            path[1].partition(".")[0].upper(): path for path in container.listdir() if path[:-1] == ["BinData"]
        }
        self._placed: set[str] = set()
        self._grounds: dict[int, tuple[str, ...]] = {}

    def section(self, root: Record) -> Iterator[Element]:
        self._grounds = dict(grounds_in(root, self._styles.colours))
        return self.blocks(root.children)

    def blocks(self, records: Iterable[Record]) -> Iterator[Element]:
        for record in records:
            if record.tag == _PARAGRAPH:
                yield from self._paragraph(record)
            elif record.tag == _CONTROL:
                yield from self._control(record)
            elif record.tag in (_PICTURE, _OBJECT):
                yield Enclosed(partial(self._read_item, record))
            elif record.tag == _EQUATION:
                yield prose(record.payload[6 : 6 + 2 * number_at(record.payload, 4)].decode("utf-16-le", "replace"))
            else:
                yield from self.blocks(record.children)

    def other_pictures(self) -> Iterator[tuple[str, bytes]]:
        for item, path in self._streams.items():
            if item not in self._placed and _PICTURE_NAME.fullmatch(path[1]):
                yield path[1], self._item(item)

    def _paragraph(self, paragraph: Record) -> Iterator[Element]:
        controls = [record for record in paragraph.children if record.tag == _CONTROL]
        for control in controls:
            if _kind(control) == b"secd":
                self._styles.outline = str(number_at(control.payload, 18) or 1)
        label, heading = self._styles.describe(str(number_at(paragraph.payload, 8)))
        if text := joined("".join(self._runs(paragraph, iter(controls)))).strip():
            yield prose(f"{label} {text}".lstrip(), heading=heading)
        yield from self.blocks(controls)

    def _runs(self, paragraph: Record, controls: Iterator[Record]) -> Iterator[str]:
        def shown(found: re.Match[str]) -> str:
            control = next(controls, None) if found[0][0] in _HAS_RECORD else None
            return _inline_text(control) if control else _SHOWN.get(found[0][0], "")

        stored, changes = _payload(paragraph, _TEXT), _payload(paragraph, _STYLE_RUNS)
        units = "".join(map(chr, memoryview(stored[: len(stored) // 2 * 2]).cast("H")))
        starts = sorted(({0: 0} | dict(struct.iter_unpack("<II", changes[: len(changes) // 8 * 8]))).items())
        for (start, style), (end, _) in zip(starts, [*starts[1:], (len(units), 0)], strict=True):
            text = _CONTROL_CHARACTER.sub(shown, units[start:end].removesuffix("\r"))
            text = self._styles.marked(text, str(style))
            around = self._grounds[id(paragraph)]
            is_unseen = self._styles.colours.is_unseen(style, number_at(paragraph.payload, 8), around)
            yield blended(text) if is_unseen else text

    def _control(self, control: Record) -> Iterable[Element]:
        if _kind(control) == b"tbl ":
            return self._table(control.children)
        blocks = self.blocks(control.children)
        return labelled(_LABELS[_kind(control)], blocks) if _kind(control) in _LABELS else blocks

    def _table(self, records: list[Record]) -> Iterator[Element]:
        first = next((index for index, record in enumerate(records) if record.tag == _TABLE), len(records))
        yield from self.blocks(records[:first])  # Its caption.
        cells: dict[Merge, list[Element]] = {}
        blocks: list[Element] = []
        for record in records[first + 1 :]:
            if record.tag == _LIST:
                left, top, width, height = (number_at(record.payload, offset) for offset in (8, 10, 12, 14))
                blocks = cells.setdefault(Merge(top + 1, left, top + max(height, 1), left + max(width, 1) - 1), [])
            else:
                blocks += self.blocks([record])
        height, width = max((cell.top for cell in cells), default=0), max((cell.left + 1 for cell in cells), default=0)
        if height * width > _MOST_CELLS:
            raise damaged("a table's cells lie far outside it")
        rows = [[""] * width for _ in range(height)]
        for cell, blocks in cells.items():
            rows[cell.top - 1][cell.left] = cell_text(blocks)
        contents = [block for blocks in cells.values() for block in blocks]
        merged = [cell for cell in cells if cell.bottom > cell.top or cell.right > cell.left]
        yield from contents if is_frame(rows, contents) else [table(rows, merged), *enclosed_in(contents)]

    def _read_item(self, record: Record) -> None:
        number = number_at(record.payload, 71 if record.tag == _PICTURE else 12)
        item = self._items[number - 1] if 0 < number <= len(self._items) else ""
        if item not in self._streams:
            self._draft.unread("a picture or an object that is not in the file")
        elif record.tag == _PICTURE:
            read_picture(self._item(item), self._draft)
        else:
            read_object(self._item(item), "object", self._draft)

    def _item(self, item: str) -> bytes:
        self._placed.add(item)
        content = bytes(self._container.openstream(self._streams[item]).read())
        with contextlib.suppress(zlib.error):  # Each item is compressed or not by its own setting.
            return _inflate(content, self._draft)
        return content


def _inline_text(control: Record) -> str:
    if _kind(control) == b"atno" and number_at(control.payload, 4) & 15 in _CAPTION_NUMBERS:
        return str(number_at(control.payload, 8))
    if form := _payload(control, _FORM):
        from dochan.hwp.forms import form_text

        try:
            return f" {form_text(form).replace('[x]', '☑ ').replace('[ ]', '☐ ')} "
        except ValueError:
            return unread("a form control")
    return ""
