"""What kind of thing a cell holds, before its column is known."""

import re
from functools import lru_cache

from workspace_search.tables.dates import is_date
from workspace_search.tables.numbers import COMMON, read_number

_NOTHING = re.compile(r"[₩$€£]? ?[-–—−.·]+ ?원?|없음|해당 ?없음", re.IGNORECASE)
_UNKNOWN = re.compile(
    r"n/?a|null|none|nan|tb[dac]|pending|unknown|\?+|미정|미상|별도|협의|#[A-Z/0]+[!?]?|#+|\[(?:not |masked ).*|~~.*~~",
    re.IGNORECASE,
)
_UNIT = re.compile(r"[(\[][^\d]{1,12}[)\]]|[$€£¥₩%]|[천만백억]*원|개|명|건|kg|KRW|USD|EUR")
_DIGIT = re.compile(r"\d")


@lru_cache(maxsize=4096)
def is_value(cell: str) -> bool:
    """A number or a date."""
    if not _DIGIT.search(cell):
        return False
    if COMMON.fullmatch(cell):
        return True
    return bool(read_number(cell) or read_number(cell, decimal_comma=True)) or is_date(cell)


def is_nothing(cell: str) -> bool:
    """Empty, or a way of saying so."""
    return not cell or bool(_NOTHING.fullmatch(cell))


def is_label(cell: str) -> bool:
    """Text that neither is a value nor stands in for one."""
    return not (is_nothing(cell) or _UNKNOWN.fullmatch(cell) or is_value(cell))


def is_row_of_units(cells: list[str]) -> bool:
    return not cells[0] and all(is_nothing(cell) or _UNIT.fullmatch(cell) for cell in cells)


def filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def repeats(cells: list[str], header: list[str]) -> bool:
    """Whether a row says again what a header does, with or without its merged cells."""
    return cells == header or (
        all(cell in ("", name) for cell, name in zip(cells, header, strict=True)) and filled(cells) > 1
    )


def shape(cell: str) -> str:
    """Equal for INV-001 and INV-002."""
    return _DIGIT.sub("0", cell)
