"""What lies around each paragraph of an HWP 5 section."""

from collections.abc import Iterator
from typing import Any

from .colours import CLEAR, UNTOLD, WHITE
from .hwp_colours import HangulColours
from .hwp_info import number_at

_PARAGRAPH, _HIGHLIGHTS, _CONTROL, _LIST, _PAGE_FILL, _TABLE = 66, 70, 71, 72, 75, 77
_FIRST_LAYERED_WRAP = 2
_ZONE_BYTES = 10


def grounds_in(
    parent: Any, colours: HangulColours, around: tuple[str, ...] = ()
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each paragraph record's `id`, with the fills around it. What is drawn on the page changes `colours.paper`."""
    kind = bytes(parent.payload[:4][::-1]) if parent.tag == _CONTROL else b""
    if _is_layered(parent, kind):
        colours.paper = UNTOLD
    inside, of_table = ((UNTOLD,) if kind == b"gso " else around), around
    for record in parent.children:
        if record.tag == _PAGE_FILL and colours.fill(number_at(record.payload, 12)) not in (CLEAR, WHITE):
            colours.paper = UNTOLD
        elif record.tag == _TABLE:
            of_table = (_table_fill(record.payload, colours), *around)
        elif record.tag == _LIST and of_table is not around:
            inside = (colours.fill(number_at(record.payload, 32)), *of_table)
        elif record.tag == _PARAGRAPH:
            is_highlighted = any(each.tag == _HIGHLIGHTS for each in record.children)
            yield id(record), (UNTOLD,) if is_highlighted else inside
        yield from grounds_in(record, colours, inside)


def _is_layered(control: Any, kind: bytes) -> bool:
    """Behind or in front of the text, as a master page is too."""
    if kind == b"secd":
        return any(record.tag == _LIST for record in control.children)
    flags = number_at(control.payload, 4, 4) if kind in (b"gso ", b"tbl ") else 0
    return not flags & 1 and flags >> 21 & 7 >= _FIRST_LAYERED_WRAP


def _table_fill(table: bytes, colours: HangulColours) -> str:
    """A zone fills a range of cells."""
    at = 18 + 2 * number_at(table, 4)
    zones = range(at + 2 + _ZONE_BYTES, len(table), _ZONE_BYTES)
    return UNTOLD if any(colours.fill(number_at(table, zone)) for zone in zones) else colours.fill(number_at(table, at))
