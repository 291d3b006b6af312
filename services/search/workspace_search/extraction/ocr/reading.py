"""Reads a scanned page in more than one way and keeps the surest reading.

Left to itself, tesseract takes sparse Korean for vertical writing and skips the cells of a ruled table, both silently.
"""

import io

from PIL import Image

from ..layout import Block, Box
from ..tesseract import FIND_COLUMNS, ONE_BLOCK, Reading, recognise, rotation
from .cleaning import as_if_scanned, levelled, without_rules
from .words import blocks_of
from .writing import is_on_plain_paper, may_hold_writing

_CLEARLY_BETTER = 1.03  # Reading straight across mixes a page's columns, so it has to find more to be chosen.
_PLAINLY_UPRIGHT = 0.75  # The share of sure letters.


def read_page(page: Image.Image, deadline: float) -> list[Block]:
    """The text of a greyscale page."""
    if not may_hold_writing(page):
        return []
    if is_on_plain_paper(page) or (paper := as_if_scanned(page)) is None:
        best = upright_reading(levelled(page), deadline)
    else:
        # Only the picture as it is shows any light letters on a dark ground.
        readings = upright_reading(levelled(paper), deadline), recognise(_bitmap(page), FIND_COLUMNS, deadline)
        best = max(readings, key=lambda reading: reading.sure_letters)
    # In a photograph, tesseract finds letters that it is not sure of.
    return blocks_of(best.lines, Box(0, 0, page.width, page.height)) if best.sure_letters > 1 else []


def upright_reading(page: Image.Image, deadline: float) -> Reading:
    as_it_lies = _best_reading(page, deadline)
    if as_it_lies.sure_letters > _PLAINLY_UPRIGHT * max(as_it_lies.letters, 10) and as_it_lies.is_level:
        return as_it_lies
    # The guess at the rotation can be wrong.
    turns = {rotation(_bitmap(page), deadline)} if as_it_lies.is_level else {90, 270}
    readings = [as_it_lies, *(_best_reading(page.rotate(-turn, expand=True), deadline) for turn in turns - {0})]
    return max(readings, key=lambda reading: reading.sure_letters * (1 if reading.is_level else 0.5))


def _best_reading(page: Image.Image, deadline: float) -> Reading:
    in_columns = recognise(_bitmap(page), FIND_COLUMNS, deadline)
    in_rows = recognise(_bitmap(without_rules(page)), ONE_BLOCK, deadline)
    mostly_noise = 3 * in_rows.sure_letters < in_rows.letters
    better = in_rows.sure_letters > _CLEARLY_BETTER * in_columns.sure_letters
    # A lone digit in a cell is what the search for columns most often skips.
    has_more_amounts = (
        in_rows.sure_digits > in_columns.sure_digits
        and _CLEARLY_BETTER * in_rows.sure_letters > in_columns.sure_letters
    )
    return in_rows if (better or has_more_amounts) and not mostly_noise else in_columns


def _bitmap(page: Image.Image) -> bytes:
    file = io.BytesIO()
    page.save(file, "PPM")
    return file.getvalue()
