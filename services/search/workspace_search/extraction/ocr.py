"""Reads a scanned page in more than one way and keeps the surest reading.

Left to itself, tesseract takes sparse Korean for vertical writing and skips the cells of a ruled table, both silently.
"""

import io
import re

from PIL import Image, ImageChops, ImageFilter

from .tesseract import FIND_COLUMNS, ONE_BLOCK, Reading, recognise, rotation

_CLEARLY_BETTER = 1.03  # Reading straight across mixes a page's columns, so it has to find more to be chosen.
_RULE_SHARE = 1 / 32  # Of the page's width: a stroke this long is a rule, not part of a letter.


def read_page(page: Image.Image, deadline: float) -> str:
    """The text of a greyscale page."""
    turn = rotation(_bitmap(page), deadline)
    # The guess at the rotation can be wrong, so the page is also read as it lies.
    readings = [_best_reading(page.rotate(-angle, expand=True), deadline) for angle in dict.fromkeys((0, turn))]
    best = max(readings, key=lambda reading: reading.sure_letters)
    # In a photograph, tesseract finds letters that it is not sure of.
    return re.sub(r"\n\s*\n", "\n\n", re.sub(r" {3,}", "  ", best.text)) if best.sure_letters > 1 else ""


def _best_reading(page: Image.Image, deadline: float) -> Reading:
    in_columns = recognise(_bitmap(page), FIND_COLUMNS, deadline)
    in_rows = recognise(_bitmap(_without_rules(page)), ONE_BLOCK, deadline)
    mostly_noise = 3 * in_rows.sure_letters < len("".join(in_rows.text.split()))
    better = in_rows.sure_letters > _CLEARLY_BETTER * in_columns.sure_letters
    return in_rows if better and not mostly_noise else in_columns


def _without_rules(page: Image.Image) -> Image.Image:
    ink = page.point(lambda level: 255 * (level < 170))
    reach = max(22, round(min(page.size) * _RULE_SHARE / 2))
    for along, around in (((reach, 0), (reach + 2, 2)), ((0, reach), (2, reach + 2))):
        middles = ink.filter(ImageFilter.BoxBlur(along)).point(lambda level: 255 * (level > 250))
        rules = middles.filter(ImageFilter.BoxBlur(around)).point(lambda level: 255 * (level > 0))
        page = ImageChops.lighter(page, rules)
    return page


def _bitmap(page: Image.Image) -> bytes:
    file = io.BytesIO()
    page.save(file, "PPM")
    return file.getvalue()
