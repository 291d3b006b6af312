"""Writes one page into the draft."""

import time
from contextlib import closing
from typing import Any

import pypdfium2.raw as raw
from PIL import Image

from ... import marks
from ...draft import Draft
from ...layout import Block, Box, Paragraph, Rules, read_layout
from .. import FEW_CHARACTERS
from ..blocks import write_block
from ..image import MAX_PIXELS, OCR_REMARK, read_scan, scanned_blocks
from . import native
from .annotations import Annotations
from .arrangement import arrange, main_direction, runs_another_way
from .font_maps import UNKNOWN, doubtful_words, is_confirmed, unknown_letters
from .geometry import paper_of, render, turned_box
from .objects import Objects, objects_of
from .pictures import pictures_of
from .plain import plain_lines
from .shapes import shapes_of
from .visibility import sort_letters

_HURRY = 0.4  # With this share of the time limit left, thousands of pages are better read roughly than not at all.
_PAGE_DPI = 200
_PICTURE_DPI = 300
_MOSTLY = 0.3  # The share of unknown letters at which the rest are not believed either.
_FEW_UNKNOWN = 3


def write_page(page: Any, annotations: Annotations, before: list[Block], draft: Draft) -> list[Block]:
    """Returns its blocks, which the next page is given as `before`."""
    is_first_look = not draft.ocr_allowed and draft.tables is None
    if is_first_look and draft.deadline - time.monotonic() < _HURRY * draft.limits.seconds:
        draft.ocr_pending = True  # The background pass has the time.
        draft.unread("how this page looks, for lack of time. Its bare text follows, and may be covered or struck")
        draft.add(_in_file_order(page))
        return []
    objects = objects_of(page)
    if annotations == Annotations() and (lines := plain_lines(page, objects)):
        for block in read_layout(lines, Rules(), paper_of(page)):
            write_block(block, draft)
        return []
    return _Page(page, objects, annotations, draft).write(before)


def _in_file_order(page: Any) -> str:
    with closing(page.get_textpage()) as layer:
        return str(layer.get_text_range()).replace("\ufffe", "-\n")


class _Page:
    def __init__(self, page: Any, objects: Objects, annotations: Annotations, draft: Draft) -> None:
        self._page, self._objects, self._annotations, self._draft = page, objects, annotations, draft
        shown_turned = page.get_rotation() // 90
        if shown_turned:
            page.set_rotation(0)  # Everything is measured on the paper as the file describes it.
        self._paper = paper_of(page)
        self._shapes = shapes_of(self._objects)
        self._seen = sort_letters(page, self._objects, self._shapes.fills, annotations.patches)
        self._direction = main_direction(self._seen.shown, shown_turned)

    def write(self, before: list[Block]) -> list[Block]:
        letters, draft = self._seen.shown, self._draft
        unknown = unknown_letters(letters)
        letters.codes[unknown] = UNKNOWN
        if self._seen.recognised:
            draft.used_ocr = True
            draft.remark(OCR_REMARK)
        is_unreadable = unknown.sum() > max(_MOSTLY * len(unknown), _FEW_UNKNOWN)
        blocks = [] if is_unreadable else self._blocks(before)
        if is_unreadable:
            read_scan(self._whole, draft)
        elif (unknown[1:] & unknown[:-1]).sum() >= _FEW_UNKNOWN - 1:
            self._write_doubted(blocks, [])
        elif not self._seen.recognised and (doubted := doubtful_words(letters, self._objects)):
            self._write_doubted(blocks, doubted)
        else:
            self._write(blocks)
        draft.add("\n".join(filter(None, [marks.hidden(self._seen.hidden.text()), *self._annotations.notes])))
        return blocks

    def _blocks(self, before: list[Block]) -> list[Block]:
        letters = self._seen.shown
        pictures = pictures_of(
            self._objects, self._shapes, self._seen.recognised, self._annotations.stamps, self._paper
        )
        if not runs_another_way(letters):
            return arrange(letters, self._direction, self._shapes, self._annotations, pictures, self._paper, before)
        lines = [_in_file_order(self._page), *(f"[field {e.name}] {e.text}" for e in self._annotations.entries)]
        return [Paragraph("\n".join(lines)), *(turned_box(box, self._direction) for box in pictures)]

    def _write(self, blocks: list[Block]) -> None:
        for block in blocks:
            if isinstance(block, Box):
                self._read_picture(turned_box(block, -self._direction))
            else:
                write_block(block, self._draft)

    def _write_doubted(self, blocks: list[Block], doubted: list[str]) -> None:
        """OCR replaces a text whose `doubted` words it does not see, and follows one that only has gaps."""
        draft = self._draft
        scanned = scanned_blocks(self._whole, draft)
        if scanned is None:
            draft.ocr_pending = True
            draft.remark("font not read for certain: needs OCR")
        if not scanned or (doubted and is_confirmed(doubted, scanned)):
            self._write(blocks)
            return
        if not doubted:
            self._write([block for block in blocks if not isinstance(block, Box)])
        draft.used_ocr = True
        draft.remark(OCR_REMARK)
        self._write(scanned)

    def _read_picture(self, area: Box) -> None:
        is_scan = (
            len(self._seen.shown.codes) < FEW_CHARACTERS
            and area.width * area.height > self._paper.width * self._paper.height / 3
        )
        whole_width = area.width > 0.7 * self._paper.width

        def without_text() -> Image.Image:
            with native.left_out(self._objects.handles_at(self._objects.of_kind(raw.FPDF_PAGEOBJ_TEXT))):
                return self._picture(area, _PAGE_DPI if whole_width else _PICTURE_DPI)

        read_scan(without_text, self._draft, kind="scan" if is_scan else "picture")

    def _whole(self) -> Image.Image:
        return self._picture(self._paper, _PAGE_DPI)

    def _picture(self, area: Box, dpi: int) -> Image.Image:
        scale = min(dpi / 72, (MAX_PIXELS / (area.width * area.height)) ** 0.5)
        return render(self._page, area, scale, grey=True).rotate(-90 * self._direction, expand=True)
