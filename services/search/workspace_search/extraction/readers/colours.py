"""Whether text has the colour of what lies behind it.

A colour is six hexadecimal digits, or any other word that is equal only for equal colours.
"""

import functools
import re
from collections.abc import Iterable

from .package import Node, local

WHITE = "FFFFFF"
CLEAR = ""  # No colour of its own.
UNTOLD = "?"  # A picture, a pattern, or anything else that cannot be worked out.
_HEX = re.compile(r"[0-9A-F]{6}")
_SAME_TO_THE_EYE = 4  # Of 255, in each of red, green and blue.


def rgb(stored: str | None) -> str:
    digits = (stored or "").removeprefix("#").upper()
    return digits if _HEX.fullmatch(digits) else UNTOLD


def blends(ink: str, layers: Iterable[str]) -> bool:
    """`layers` are behind the text, the nearest first."""
    return ink not in (CLEAR, UNTOLD) and _look_alike(ink, next(filter(None, layers), UNTOLD))


@functools.lru_cache(maxsize=1024)
def _look_alike(one: str, other: str) -> bool:
    if not (_HEX.fullmatch(one) and _HEX.fullmatch(other)):
        return one == other
    return all(abs(a - b) <= _SAME_TO_THE_EYE for a, b in zip(bytes.fromhex(one), bytes.fromhex(other), strict=True))


def theme_colours(theme: Node) -> dict[str, str]:
    """An Office theme's, by name: dk1, lt1, accent1."""
    colours = theme.iterfind("{*}themeElements/{*}clrScheme/*/*")
    return {local(each.getparent().tag): rgb(each.get("lastClr") or each.get("val")) for each in colours}


def from_number(stored: int) -> str:
    """Windows' COLORREF, whose top byte is set for "automatic" or "none"."""
    return CLEAR if stored >> 24 else stored.to_bytes(3, "little").hex().upper()
