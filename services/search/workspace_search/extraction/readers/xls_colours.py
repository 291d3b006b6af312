"""Which text of an Excel 97-2003 workbook has the colour of its cell."""

import re
from typing import Any

from .colours import UNTOLD, WHITE, blends

_NO_FILL, _SOLID = 0, 1
_COLOUR_CODE = re.compile(r"\[(?:black|blue|cyan|green|magenta|red|yellow|color ?\d+)\]", re.IGNORECASE)


def ground_of(pattern: int, colour: str, number_format: str) -> str:
    """For binary workbooks of either kind. A number's format can give it a colour that is not its font's."""
    if _COLOUR_CODE.search(number_format):
        return UNTOLD
    return {_NO_FILL: WHITE, _SOLID: colour}.get(pattern, UNTOLD)


def blending_fonts(book: Any, formats: dict[int, str]) -> dict[int, set[int]]:
    """For each style, the fonts that cannot be seen on its fill."""

    def colour(index: int) -> str:
        parts = book.colour_map.get(index)
        return bytes(parts).hex().upper() if parts else UNTOLD

    inks = {number: colour(font.colour_index) for number, font in enumerate(book.font_list)}
    grounds = {
        number: ground_of(style.background.fill_pattern, colour(style.background.pattern_colour_index), formats[number])
        for number, style in enumerate(book.xf_list)
    }
    fonts = {each: {font for font, ink in inks.items() if blends(ink, [each])} for each in set(grounds.values())}
    return {number: fonts[ground] for number, ground in grounds.items() if fonts[ground]}
