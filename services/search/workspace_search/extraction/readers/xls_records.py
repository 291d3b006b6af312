"""What xlrd passes over in an Excel 97 stream: text boxes, pictures, controls, and whether it was ever calculated."""

import re
import struct
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from ..elements import Merge

_BEGIN, _END, _SHEET, _TEXT_OBJECT, _CONTINUE = 0x809, 0x0A, 0x85, 0x1B6, 0x3C
_FORMULA, _CALCULATED_BY, _OBJECT, _DRAWINGS = 0x06, 0x1C1, 0x5D, 0xEB
_CONDITIONS, _NEWER_CONDITIONS, _BACKDROP, _STYLED_TABLES = 0x1B0, 0x879, 0xE9, 0x871
WHOLE_SHEET = Merge(1, 0, 1 << 20, 1 << 14)
_NO_RESULT = (bytes(8), b"\x03\0\0\0\0\0\xff\xff")  # Zero, and empty text.
_CONTROLS = {0x0B, 0x0C, 0x0D, 0x10, 0x11, 0x12}
_PICTURE = re.compile(rb"[\x1d\x1e]\xf0(.{4})(.{17}|.{33})(?=\x89PNG|\xff\xd8\xff)", re.DOTALL)


class SheetRecords:
    def __init__(self, stream: bytes, start: int) -> None:
        self.texts = list(_texts(_records(stream, start)))
        self.has_controls = self.has_pictures = self.has_results = False
        self.formulas: set[tuple[int, int]] = set()
        self.painted: list[Merge] = []  # Where cells may have other colours than their own.
        for kind, body in _records(stream, start):
            if kind == _FORMULA:
                self.formulas.add(struct.unpack_from("<HH", body))
                self.has_results |= body[6:14] not in _NO_RESULT
            elif kind == _OBJECT and len(body) > 4:
                self.has_controls |= body[4] in _CONTROLS
                self.has_pictures |= body[4] == 0x08
            elif kind == _CONDITIONS and len(body) >= 12:
                top, bottom, left, right = struct.unpack_from("<4H", body, 4)
                self.painted.append(Merge(top + 1, left, bottom + 1, right))
            elif kind in (_NEWER_CONDITIONS, _BACKDROP, _STYLED_TABLES):
                self.painted.append(WHOLE_SHEET)


def sheets_of(stream: bytes) -> list[SheetRecords]:
    """Only formulas that were never calculated are listed. Programs that write workbooks store no results."""
    shared = list(_records(stream, 0))
    starts = [int.from_bytes(body[:4], "little") for kind, body in shared if kind == _SHEET and not body[5]]
    sheets = [SheetRecords(stream, start) for start in starts]
    if any(kind == _CALCULATED_BY for kind, _ in shared) or any(sheet.has_results for sheet in sheets):
        for sheet in sheets:
            sheet.formulas.clear()
    return sheets


def pictures_of(stream: bytes) -> Iterator[bytes]:
    from_first = dropwhile(lambda record: record[0] != _DRAWINGS, _records(stream, 0))
    store = b"".join(body for _, body in takewhile(lambda record: record[0] in (_DRAWINGS, _CONTINUE), from_first))
    for found in _PICTURE.finditer(store):
        yield store[found.end() : found.start(2) + int.from_bytes(found[1], "little")]


def _records(stream: bytes, offset: int) -> Iterator[tuple[int, bytes]]:
    """The records of the part that begins at `offset`, with those of the charts inside it."""
    depth = 0
    while offset + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, offset)
        yield kind, stream[offset + 4 : offset + 4 + size]
        offset += 4 + size
        depth += (kind == _BEGIN) - (kind == _END)
        if depth <= 0:
            return


def _texts(records: Iterator[tuple[int, bytes]]) -> Iterator[str]:
    text, remaining = "", 0
    for kind, body in records:
        if kind == _TEXT_OBJECT:
            text, remaining = "", int.from_bytes(body[10:12], "little")
        elif kind == _CONTINUE and remaining > 0 and body:
            wide = body[0] & 1
            text += body[1:].decode("utf-16-le" if wide else "latin-1", "replace")
            remaining -= (len(body) - 1) >> wide
            if remaining <= 0:
                yield text
