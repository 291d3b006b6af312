"""Binary Excel workbooks, from the records that Microsoft's MS-XLSB describes."""

import struct
from collections.abc import Iterator

from ..draft import Draft
from ..elements import Merge
from ..marks import hidden, joined, raised, struck
from ..model import damaged
from .colours import UNTOLD, blends
from .grid import Grid
from .number_format import BUILT_IN, format_number
from .package import Link, Package
from .xls_colours import ground_of
from .xls_records import WHOLE_SHEET
from .xlsx_drawings import overlays

_ROW, _SHORT_NUMBER, _SHARED_TEXT, _TEXT_ITEM, _FONT, _FORMAT, _STYLE, _COLUMNS = 0, 2, 7, 19, 43, 44, 47, 60
_RICH_TEXT, _BOOK, _SHEET, _MERGE, _CELL_STYLES = 62, 153, 156, 176, 617
_FILL, _CONDITIONS, _BACKDROP, _STYLED_TABLE = 45, 461, 562, 661
# Each as a constant and as a formula's result.
_ERRORS, _BOOLEANS, _NUMBERS, _TEXTS = (3, 11), (4, 10), (5, 9), (6, 8)
_ERROR_NAMES = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft)
    main = package.main_part("xl/workbook.bin")
    links, book = package.links(main), list(_records(package.read(main)))
    cells = _Cells(package, links, from_1904=any(kind == _BOOK and body[0] & 1 for kind, body in book))
    draft.title = package.title()
    for body in (body for kind, body in book if kind == _SHEET):
        link, end = _text(body, 8)
        name = _text(body, end)[0]
        draft.place(f"sheet {name}", hidden=bool(body[0]))
        if link in links:
            grid = Grid(draft, name)
            cells.fill(grid, package.read(links[link].part))
            grid.write()
            draft.extend(overlays(package, links[link].part))


class _Cells:
    def __init__(self, package: Package, links: dict[str, Link], *, from_1904: bool) -> None:
        self._from_1904 = from_1904
        self._fonts: list[tuple[bool, bool]] = []  # Whether each is struck, and raised.
        self._styles: list[tuple[int, int]] = []  # A format and a font.
        self._inks: list[str] = []
        self._fills: list[tuple[int, str]] = []  # A pattern and its colour.
        self._blending: set[int] = set()
        self._codes = dict(BUILT_IN)
        for part in package.linked(links, "styles"):
            self._learn(package.read(part))
        stored = (record for part in package.linked(links, "sharedStrings") for record in _records(package.read(part)))
        self._texts = [self._rich_text(body) for kind, body in stored if kind == _TEXT_ITEM]

    def _learn(self, styles: bytes) -> None:
        for kind, body in _records(styles):
            if kind == _FONT:
                self._fonts.append((bool(body[2] & 8), body[6] == 1))
                self._inks.append(_colour(body[12:20]))
            elif kind == _FILL:
                self._fills.append((int.from_bytes(body[:4], "little"), _colour(body[4:12])))
            elif kind == _FORMAT:
                self._codes[int.from_bytes(body[:2], "little")] = _text(body, 2)[0]
            elif kind == _CELL_STYLES:
                self._styles.clear()  # Those before were the named styles.
                self._blending.clear()
            elif kind == _STYLE:
                code, font, fill = struct.unpack_from("<2x3H", body.ljust(8, b"\0"))
                pattern, colour = self._fills[fill] if fill < len(self._fills) else (1, UNTOLD)
                ground = ground_of(pattern, colour, self._codes.get(code, ""))
                if font < len(self._inks) and blends(self._inks[font], [ground]):
                    self._blending.add(len(self._styles))
                self._styles.append((code, font))

    def fill(self, grid: Grid, sheet: bytes) -> None:
        number, is_hidden, texts, stored = 0, False, dict[int, str](), dict[int, str]()
        blending: dict[int, str] = {}
        for kind, body in _records(sheet):
            if kind == _ROW:
                grid.add_row(texts.items(), number=number, hidden=is_hidden, stored=stored, blending=blending)
                number, is_hidden = struct.unpack_from("<I", body)[0] + 1, bool(body[11] & 16)
                texts, stored, blending = {}, {}, {}
            elif _SHORT_NUMBER <= kind <= _ERRORS[1] or kind == _RICH_TEXT:
                column, style = struct.unpack_from("<IH", body)
                texts[column], stored[column] = self._shown(kind, body[8:], style)
                if style in self._blending:
                    blending[column] = hidden(texts[column])
            elif kind in (_CONDITIONS, _BACKDROP, _STYLED_TABLE):
                grid.painted.append(WHOLE_SHEET)
            elif kind == _COLUMNS and body[16] & 1:
                first, last = struct.unpack_from("<II", body)
                grid.hidden_columns.append(range(first, last + 1))
            elif kind == _MERGE:
                top, bottom, left, right = struct.unpack_from("<4I", body)
                grid.merged.append(Merge(top + 1, left, bottom + 1, right))
        grid.add_row(texts.items(), number=number, hidden=is_hidden, stored=stored, blending=blending)

    def _shown(self, kind: int, value: bytes, style: int) -> tuple[str, str]:
        code, font = self._styles[style] if style < len(self._styles) else (0, 0)
        stored = ""
        if kind == _SHORT_NUMBER or kind in _NUMBERS:
            stored = repr(_short_number(value) if kind == _SHORT_NUMBER else struct.unpack_from("<d", value)[0])
            text = format_number(stored, self._codes.get(code, ""), from_1904=self._from_1904)
        elif kind == _SHARED_TEXT:
            text = self._texts[struct.unpack_from("<I", value)[0]]
        elif kind in _BOOLEANS:
            text = "TRUE" if value[0] else "FALSE"
        elif kind in _ERRORS:
            text = _ERROR_NAMES.get(value[0], "#N/A")
        else:
            text = _text(value, 0)[0] if kind in _TEXTS else self._rich_text(value)
        return struck(text) if self._font(font)[0] and "~~" not in text else text, stored

    def _rich_text(self, body: bytes) -> str:
        text, end = _text(body, 1)
        count = struct.unpack_from("<I", body, end)[0] if body[0] & 1 else 0
        pieces = []
        for start, font in reversed(list(struct.iter_unpack("<HH", body[end + 4 : end + 4 + 4 * count]))):
            is_struck, is_raised = self._font(font)
            text, piece = text[:start], raised(text[start:]) if is_raised else text[start:]
            pieces.append(struck(piece) if is_struck else piece)
        return joined(text + "".join(reversed(pieces)))

    def _font(self, number: int) -> tuple[bool, bool]:
        return self._fonts[number] if number < len(self._fonts) else (False, False)


def _colour(stored: bytes) -> str:
    """Its first byte says whether red, green and blue are given, and whether it is automatic."""
    return stored[4:7].hex().upper() if len(stored) == 8 and stored[0] & 1 and stored[0] >> 1 else UNTOLD


def _short_number(value: bytes) -> float:
    """Thirty bits of an integer or of a double, which may stand for hundredths."""
    (packed,) = struct.unpack_from("<i", value)
    number = packed >> 2 if packed & 2 else struct.unpack("<d", struct.pack("<Ii", 0, packed & ~3))[0]
    return float(number / 100 if packed & 1 else number)


def _text(body: bytes, offset: int) -> tuple[str, int]:
    end = offset + 4 + 2 * max(0, struct.unpack_from("<i", body, offset)[0])
    return body[offset + 4 : end].decode("utf-16-le", "replace"), end


def _records(part: bytes) -> Iterator[tuple[int, bytes]]:
    offset = 0
    while offset < len(part):
        kind, offset = _variable_number(part, offset)
        size, offset = _variable_number(part, offset)
        if offset + size > len(part):
            raise damaged("one of its parts is cut short")
        yield kind, part[offset : offset + size]
        offset += size


def _variable_number(part: bytes, offset: int) -> tuple[int, int]:
    number = 0
    for index in range(4):
        number |= (part[offset + index] & 127) << 7 * index
        if part[offset + index] < 128:
            break
    return number, offset + index + 1
