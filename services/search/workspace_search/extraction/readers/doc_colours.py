"""Which text of a Word 97-2003 file has the colour of what lies behind it."""

import re
import struct
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from dochan.office_binary.officeart import parse_records, read_shapes

from .colours import CLEAR, UNTOLD, WHITE, blends, from_number
from .office_art import IS_BACKGROUND, fill_of

# For dochan to keep. Word 97 numbers its colours, and later versions add each as red, green and blue.
VALUES = {
    0x6870: "ink", 0x2A42: "ink_97", 0x2A0C: "highlight", 0xCA71: "shade", 0x4866: "shade_97",
    0xC64D: "paragraph_shade", 0x442D: "paragraph_shade_97", 0xD612: "cell_shades", 0xD609: "cell_shades_97",
    0xD660: "table_shade",
}  # fmt: skip
EFFECTS = {0x0838: "outline", 0x0839: "shadow", 0x0858: "emboss", 0x0854: "imprint"}
_NUMBERED = dict(enumerate((
    CLEAR, "000000", "0000FF", "00FFFF", "00FF00", "FF00FF", "FF0000", "FFFF00", WHITE,
    "000080", "008080", "008000", "800080", "800000", "808000", "808080", "C0C0C0",
)))  # fmt: skip
_ANCHORS, _DRAWINGS = (40, 41), 50
_ANCHOR_BYTES, _BELOW_TEXT = 26, 0x4000
_DRAWING = re.compile(rb"\x0f\0\x02\xf0(.{4})", re.DOTALL)
_SHADE_BITS, _SHADE_97_BITS, _NO_PATTERN, _SOLID = 80, 16, (0, 0xFFFF), 1
_CELLS_IN_ONE_LIST = 22


class DocColours:
    def __init__(self, binary: Any) -> None:
        self._binary = binary

    def is_unseen(self, paragraph: Any, letters: dict[str, Any]) -> bool:
        ink = from_number(letters["ink"]) if "ink" in letters else _NUMBERED.get(letters.get("ink_97", 0), UNTOLD)
        return not any(map(letters.get, EFFECTS.values())) and blends(ink, self._behind(paragraph, letters))

    def _behind(self, paragraph: Any, letters: dict[str, Any]) -> Iterator[str]:
        yield _NUMBERED.get(letters.get("highlight", 0), UNTOLD)
        yield _shade(letters, "shade")
        yield _shade(paragraph.props, "paragraph_shade")
        if paragraph.props.get("in_table"):
            yield self._cells.get(paragraph.end, UNTOLD)
        boxes = (range(*self._binary.stories[name]) for name in ("textbox", "header_textbox"))
        yield UNTOLD if any(paragraph.start in box for box in boxes) else self._paper

    @cached_property
    def _cells(self) -> dict[int, str]:
        """By where each paragraph of an outermost table ends. A row's last paragraph has its cells' shades."""
        shades, row, cell = dict[int, str](), dict[int, int](), 0
        for paragraph in self._binary.paragraphs(0, len(self._binary.text)):
            if not paragraph.props.get("in_table") or paragraph.props.get("itap", 1) > 1:
                continue
            if paragraph.props.get("row_end"):
                of_table = _shade(paragraph.props, "table_shade")
                shades |= {end: _shade(paragraph.props, "cell_shades", at) or of_table for end, at in row.items()}
                row, cell = {}, 0
            else:
                row[paragraph.end] = cell
                cell += paragraph.text.endswith("\x07")
        return shades

    @cached_property
    def _paper(self) -> str:
        for anchors in map(self._binary.blob, _ANCHORS):
            first = len(anchors) - len(anchors) // (_ANCHOR_BYTES + 4) * _ANCHOR_BYTES
            if any(flags & _BELOW_TEXT for (flags,) in struct.iter_unpack("<20xH4x", anchors[first:])):
                return UNTOLD
        drawings = self._binary.blob(_DRAWINGS)
        for found in _DRAWING.finditer(drawings):
            drawing = drawings[found.start() : found.end() + int.from_bytes(found[1], "little")]
            for shape in read_shapes(parse_records(drawing)):
                if shape.flags & IS_BACKGROUND and fill_of(shape) not in (CLEAR, WHITE):
                    return UNTOLD
        return WHITE


def _shade(properties: dict[str, Any], name: str, index: int = 0) -> str:
    """dochan gives a list of shades as one number."""
    if name not in properties:
        stored = properties.get(f"{name}_97", 0) >> index * _SHADE_97_BITS & 0xFFFF
        fore, back = (_NUMBERED.get(stored >> shift & 31, CLEAR) for shift in (0, 5))
        return _mixed(fore, back, 0 if stored == 0xFFFF else stored >> 10)
    if index >= _CELLS_IN_ONE_LIST:
        return UNTOLD
    if not (stored := properties[name] >> index * _SHADE_BITS):
        return CLEAR
    fore, back = (from_number(stored >> shift & 0xFFFFFFFF) for shift in (0, 32))
    return _mixed(fore, back, stored >> 64 & 0xFFFF)


def _mixed(fore: str, back: str, pattern: int) -> str:
    return back if pattern in _NO_PATTERN else (fore or UNTOLD) if pattern == _SOLID else UNTOLD
