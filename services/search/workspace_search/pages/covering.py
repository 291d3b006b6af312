"""Finds where on a PDF page the values stand that a read masks."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2.raw as raw

_MASK = re.compile(r"\[masked [^\]]*\]")
_PIECE = re.compile(r"[^\W_]+|[^\w\s]{3,}")
_WITHOUT_TEXT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)

# Left, bottom, right and top, in the page's units.
Box = tuple[float, float, float, float]


def boxes_to_cover(page: Any, allowed: str) -> list[Box] | None:
    """None if a picture may show such a value too, as a scan does under its invisible text.

    The filter is not run again, since it would lack the context that it had in the read. Instead, a word is covered
    if the page has any piece of it more often than the masked text does.
    """
    boxes = []
    with closing(page.get_textpage()) as layer:
        text = "".join(chr(raw.FPDFText_GetUnicode(layer, index) or 32) for index in range(layer.count_chars()))
        lost = _pieces(text) - _pieces(_MASK.sub(" ", allowed))
        for word in re.finditer(r"\S+", text):
            if not lost.keys().isdisjoint(_pieces(word[0])):
                lefts, bottoms, rights, tops = zip(*_letter_boxes(layer, range(*word.span())), strict=True)
                boxes.append((min(lefts), min(bottoms), max(rights), max(tops)))
    if any(_overlap(picture, box) for picture in _pictures(page) for box in boxes):
        return None
    return [*boxes, *_annotations(page)]


def _pieces(text: str) -> Counter[str]:
    return Counter(_PIECE.findall(unicodedata.normalize("NFC", text)))


def _letter_boxes(layer: Any, indexes: range) -> Iterator[Box]:
    for index in indexes:
        yield from (layer.get_charbox(index), layer.get_charbox(index, loose=True))


def _pictures(page: Any) -> Iterator[Box]:
    for item in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]):
        outermost = item
        while outermost.container:  # Only the outermost form is measured in the page's units.
            outermost = outermost.container
        yield outermost.get_bounds()


def _annotations(page: Any) -> Iterator[Box]:
    """Form fields and comments are drawn from outside the text layer, so all of them are covered."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, rectangle = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        if raw.FPDFAnnot_GetSubtype(annotation) not in _WITHOUT_TEXT and raw.FPDFAnnot_GetRect(annotation, rectangle):
            yield rectangle.left, rectangle.bottom, rectangle.right, rectangle.top
        raw.FPDFPage_CloseAnnot(annotation)


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
