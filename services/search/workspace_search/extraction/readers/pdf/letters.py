"""A page's letters, each with its place."""

import ctypes
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as raw

from . import native
from .native import Flags, Floats, Ints
from .objects import Objects

OBLIQUE = 4  # A direction that is none of the four quarter turns.
_STRIDE = 6
_SKEW = 0.12  # Of a quarter turn. The text under a scan leans as the paper did.
_IS_SPACE = np.zeros(0x10000, bool)
_IS_SPACE[[9, 10, 13, 0x20, 0xA0, *range(0x2000, 0x200C), 0x202F, 0x3000, 0xFEFF]] = True


class Letters(NamedTuple):
    """Parallel arrays in the order of drawing, without white space."""

    codes: Ints
    boxes: Floats
    owners: Ints  # The index of the object that draws it.
    parted: Flags  # pdfium sees white space after it.
    spaced: Flags  # The file draws a space after it.
    unmapped: Flags  # Its font does not say which letter it is.
    origins: Floats
    sizes: Floats
    directions: Ints

    def take(self, chosen: Flags | Ints) -> "Letters":
        arrays: tuple[Any, ...] = self
        return Letters(*(array[chosen] for array in arrays))

    def text(self) -> str:
        """In the order of drawing, with a space for all white space."""
        return as_text(np.insert(self.codes, np.flatnonzero(self.parted) + 1, ord(" "))).strip()


def as_text(codes: Ints) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def joined(parts: list[Letters]) -> Letters:
    whole = Letters(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
    return whole.take(np.argsort(whole.owners, kind="stable"))


def letters_of(page: Any, objects: Objects) -> Letters:
    with closing(page.get_textpage()) as text_page:
        layer = native.handle_of(text_page.raw)
        codes = _codes(text_page)
        is_space = _IS_SPACE.take(codes, mode="clip")
        drawn_space = np.append(is_space & (codes >= ord(" ")), False)
        spaces = np.flatnonzero(drawn_space)
        drawn_space[spaces] = native.each_index("FPDFText_IsGenerated", layer, spaces.tolist()) == 0
        at = np.flatnonzero(~is_space)
        boxes = native.letter_boxes(layer, at.tolist())
        handles = _text_objects(layer, at)
        distinct, firsts, which = np.unique(handles, return_index=True, return_inverse=True)
        unmapped = native.each_index("FPDFText_HasUnicodeMapError", layer, at[firsts].tolist()) == 1
        codes = _with_hyphens(codes, layer)
    by_handle = np.argsort(objects.handles)
    owners = by_handle[np.searchsorted(objects.handles, distinct, sorter=by_handle).clip(max=len(by_handle) - 1)]
    own: tuple[Any, ...] = (owners, unmapped, *_placement(objects, owners))
    owners, unmapped, origins, sizes, directions = (array[which] for array in own)
    parted = np.append(is_space, True)[at + 1]
    letters = Letters(codes[at], boxes, owners, parted, drawn_space[at + 1], unmapped, origins, sizes, directions)
    return letters.take(np.argsort(owners, kind="stable")) if (np.diff(owners) < 0).any() else letters


def _codes(text_page: Any) -> Ints:
    count = max(text_page.count_chars(), 0)
    units = np.zeros(2 * count + 1, np.uint16)
    if raw.FPDFText_GetText(text_page, 0, count, units.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort))) == count + 1:
        codes = units[:count].astype(np.int64)
        if not ((codes >= 0xD800) & (codes < 0xE000)).any():
            return codes
    # The whole text leaves out some letters and splits others, so that its positions are not theirs.
    codes = native.each_index("FPDFText_GetUnicode", native.handle_of(text_page.raw), range(count))
    return np.where((codes < 0) | (codes > 0x10FFFF), 0xFFFD, codes)


def _text_objects(layer: native.Handle, at: Ints) -> Ints:
    """The letters of an object follow each other, so most need not be asked."""
    asked = native.each_index("FPDFText_GetTextObject", layer, at[::_STRIDE].tolist(), "h")
    handles = asked.repeat(_STRIDE)[: len(at)]
    unsure = np.flatnonzero((asked != np.append(asked[1:], 0)).repeat(_STRIDE)[: len(at)])
    handles[unsure] = native.each_index("FPDFText_GetTextObject", layer, at[unsure].tolist(), "h")
    return handles


def _with_hyphens(codes: Ints, layer: native.Handle) -> Ints:
    marked = np.flatnonzero((codes == 0x02) | (codes == 0xFFFE))  # How pdfium gives one at a line's end.
    codes[marked[native.each_index("FPDFText_IsHyphen", layer, marked.tolist()) == 1]] = ord("-")
    codes[codes == 0xAD] = ord("-")  # A soft hyphen that is drawn is seen, and may be a minus sign.
    return codes


def _placement(objects: Objects, owners: Ints) -> tuple[Floats, Floats, Ints]:
    """The origin, the size and the direction of each of these text objects."""
    nominal = native.results("FPDFTextObj_GetFontSize", objects.handles_at(owners), 1)[:, 0]
    matrices = objects.matrices(owners)
    along, up = matrices[:, 0] * np.where(nominal < 0, -1, 1)[:, None], matrices[:, 1]
    turns = np.arctan2(-along[:, 1], along[:, 0]) / (np.pi / 2)
    directions = np.where(abs(turns - turns.round()) < _SKEW, turns.round() % 4, OBLIQUE).astype(np.int64)
    sizes = abs(nominal * (along[:, 0] * up[:, 1] - along[:, 1] * up[:, 0])) / np.hypot(*along.T).clip(min=1e-9)
    # A font made of drawings has a scale of its own.
    boxes = objects.boxes[owners]
    extent = np.minimum(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1])
    sizes = np.where((extent > 3 * sizes) & (directions != OBLIQUE), extent, sizes)
    return matrices[:, 2], sizes.clip(min=0.01), directions
