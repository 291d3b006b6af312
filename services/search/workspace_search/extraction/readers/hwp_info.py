"""The styles and the list of stored pictures in an HWP 5 file's DocInfo stream."""

import struct
from collections import defaultdict

from syhwp._records import iter_records

from .colours import CLEAR, UNTOLD, from_number
from .hwp_colours import Letters
from .hwp_styles import NUMERAL_NAMES, HangulStyles, Heading, level
from .numbering import NumberedList

_BINARY_ITEM, _FILL, _CHARACTER_STYLE, _NUMBERING, _PARAGRAPH_STYLE = 18, 20, 21, 23, 25
_OUTLINE_SHADOW_OR_RELIEF, _PLAIN_FILL, _NO_HATCHING = 0x7F00, 1, 0xFFFFFFFF
_HEADING_KINDS = ("", "OUTLINE", "NUMBER", "BULLET")
_FIRST_3D_LINE = 13
_LEVELS = 7


def number_at(payload: bytes, offset: int, size: int = 2) -> int:
    """0 past the end, since records have grown from version to version."""
    return int.from_bytes(payload[offset : offset + size], "little")


def read_info(stream: bytes) -> tuple[HangulStyles, list[str]]:
    """The styles, and how the name of each binary item's stream begins."""
    records = defaultdict(list)
    for tag, _, payload in iter_records(stream):
        records[tag].append(payload)
    styles = HangulStyles()
    for number, payload in enumerate(records[_CHARACTER_STYLE]):
        flags = number_at(payload, 46, 4)
        is_struck = flags >> 18 & 7 and flags >> 26 & 15 < _FIRST_3D_LINE
        for ids, is_set in (
            (styles.raised, flags >> 15 & 1),
            (styles.lowered, flags >> 16 & 1),
            (styles.struck, is_struck),
        ):
            if is_set:
                ids.add(str(number))
        if len(payload) >= 64 and not flags & _OUTLINE_SHADOW_OR_RELIEF:
            ink, shade = (from_number(number_at(payload, offset, 4)) for offset in (52, 60))
            styles.colours.letters[number] = Letters(ink, shade, number_at(payload, 68))
    styles.colours.fills = {number: _fill(payload) for number, payload in enumerate(records[_FILL], 1)}
    for number, payload in enumerate(records[_PARAGRAPH_STYLE]):
        flags = number_at(payload, 0, 4)
        heading = Heading(_HEADING_KINDS[flags >> 23 & 3], str(number_at(payload, 30)), flags >> 25 & 7)
        styles.headings[str(number)] = heading
        styles.colours.paragraph_fills[number] = number_at(payload, 32)
    styles.lists = {str(number): _numbering(payload) for number, payload in enumerate(records[_NUMBERING], 1)}
    return styles, [f"BIN{number_at(payload, 2):04X}" for payload in records[_BINARY_ITEM]]


def _fill(payload: bytes) -> str:
    kind, colour, hatching = (number_at(payload, offset, 4) for offset in (32, 36, 44))
    if not kind:
        return CLEAR
    return from_number(colour) if (kind, hatching) == (_PLAIN_FILL, _NO_HATCHING) else UNTOLD


def _numbering(payload: bytes) -> NumberedList:
    forms, offset = [], 0
    for _ in range(_LEVELS):
        end = offset + 14 + 2 * number_at(payload, offset + 12)
        numerals = NUMERAL_NAMES.get(number_at(payload, offset) >> 5 & 15, "")
        forms.append((payload[offset + 14 : end].decode("utf-16-le", "replace"), numerals))
        offset = end
    starts = struct.unpack(f"<{_LEVELS}I", payload[offset + 2 :].ljust(4 * _LEVELS, b"\0")[: 4 * _LEVELS])
    return NumberedList({depth: level(text, depth, kind, starts[depth]) for depth, (text, kind) in enumerate(forms)})
