"""The short way through a page of plain prose, which looks at its lines and spaces but not at each letter."""

import re
from contextlib import closing
from typing import Any

import numpy as np
import pypdfium2.raw as raw

from ...layout import Phrase
from ...layout.lines import BETWEEN_CELLS, BETWEEN_NUMBERS
from . import native
from .font_maps import is_senseless
from .geometry import paper_of
from .objects import Objects

_LIGHTEST_INK = 200
_WIDEST_LETTER = 1.1  # Ems.
_LINE = re.compile(r"[^\r\n\ufffe]+\ufffe?")  # pdfium ends a line with U+FFFE in place of a hyphen.
_SPACE = re.compile(r" (?=\S)")
_BETWEEN_DIGITS = re.compile(r"[\d%)] [-($£¥.]?\d")
# Anything but ordinary letters that run from left to right, and leaders or wide spaces.
_NOT_PLAIN = re.compile(
    r"[^\r\n -~¡-¬®-\u058f\u2010-\u2025\u2030-\u2587\u2589-\u2fff\u3001-\ud7a3\uff00-\uffef\ufffe]"
    r"|  |_{4}|[.·] ?[.·] ?[.·] ?[.·]"
)


def plain_lines(page: Any, objects: Objects) -> list[Phrase] | None:
    """None unless the page draws nothing but visible lines of text, each in one piece and below the last."""
    count = len(objects.kinds)
    if not count or (objects.kinds != raw.FPDF_PAGEOBJ_TEXT).any() or (objects.clipped | objects.optional).any():
        return None
    matrices, boxes, paper = objects.matrices(np.arange(count)), objects.boxes, paper_of(page)
    handles = objects.handles.tolist()
    sizes = native.results("FPDFTextObj_GetFontSize", handles, 1)[:, 0] * -matrices[:, 1, 1]
    baselines = matrices[:, 2, 1]
    in_order = (np.diff(baselines) > 0.9 * sizes[1:]).all() and (boxes[:, 3] - boxes[:, 1] < 2 * sizes).all()
    upright = not matrices[:, 0, 1].any() and matrices[:, 0, 0].min() > 0 and sizes.min() >= 1
    on_paper = (boxes[:, :2] >= paper[:2]).all() and (boxes[:, 2:] <= paper[2:]).all()
    if not (in_order and upright and on_paper and _are_inked(objects)):
        return None
    texts = _texts(page, count, float(sizes.min()))
    if texts is None or (boxes[:, 2] - boxes[:, 0] > _WIDEST_LETTER * sizes * [len(text) for text in texts]).any():
        return None
    by_font: dict[int, list[str]] = {}
    for font, text in zip(native.each("FPDFTextObj_GetFont", handles, "h").tolist(), texts, strict=True):
        by_font.setdefault(font, []).append(text)
    if any(is_senseless(" ".join(own)) for own in by_font.values()):
        return None
    columns = (column.tolist() for column in (matrices[:, 2, 0], boxes[:, 2], baselines, sizes))
    return list(map(Phrase, map(str.strip, texts), *columns, range(count), [text[-1] == " " for text in texts]))


def _are_inked(objects: Objects) -> bool:
    colours = objects.fill_colours(np.arange(len(objects.kinds)))
    filled = not native.each("FPDFTextObj_GetTextRenderMode", objects.handles.tolist()).any()
    return bool(filled and colours[:, :3].min(axis=1).max() < _LIGHTEST_INK and colours[:, 3].min() > 0)


def _texts(page: Any, count: int, size: float) -> list[str] | None:
    with closing(page.get_textpage()) as text_page:
        text, layer = text_page.get_text_range(), native.handle_of(text_page.raw)
        lines = list(_LINE.finditer(text))
        if len(lines) != count or len(text) != text_page.count_chars() or _NOT_PLAIN.search(text):
            return None
        if any(line[0][0] in " \ufffe" for line in lines):
            return None
        if native.each_index("FPDFText_HasUnicodeMapError", layer, [line.start() for line in lines]).any():
            return None
        for pattern, widest in ((_SPACE, BETWEEN_CELLS), (_BETWEEN_DIGITS, BETWEEN_NUMBERS)):
            spaces = [text.index(" ", found.start()) for found in pattern.finditer(text)]
            before, after = (native.letter_boxes(layer, [at + step for at in spaces]) for step in (-1, 1))
            if (after[:, 0] - before[:, 2] > widest * size).any():
                return None
    return [line[0].replace("\ufffe", "-") for line in lines]
