"""Sorts a page's letters by whether they can be seen. Geometry names the suspects, and drawing the page decides."""

from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import ImageChops

from ...layout import Box
from . import native
from .geometry import around, centred_in, common, paper_of, render
from .letters import Letters, joined, letters_of
from .native import Flags, Ints
from .objects import Objects

BLACKED_OUT = 0x2588  # Stands for each letter under a dark bar.

# Each layer is read alone, since pdfium drops a letter that is drawn over the same one, even with a patch between.
_PLAIN, _HIDDEN, _ON_SCAN, _UNDER_SCAN, _FAINT, _COVERED = range(6)
_MOST_COVERED_LAYERS = 4
_SAME_COLOUR = 10  # Out of 255.
_DARK = 100
_SMALLEST_SIZE = 1  # Points.
_SCAN_SHARE = 0.6
_SCALE = 1.5
_MOST_PIXELS = 4_000_000
_MOST_FILLS = 3000
_SAMPLE_LETTERS = 200


class Seen(NamedTuple):
    shown: Letters
    hidden: Letters
    recognised: list[int]  # The objects that are the text which a scanner's own OCR has laid under its picture.


def sort_letters(page: Any, objects: Objects, fills: list[int], patches: list[Box]) -> Seen:
    """`patches` are the annotations that may lie over text. What is covered is in neither result."""
    texts = objects.of_kind(raw.FPDF_PAGEOBJ_TEXT)
    layers, covers = _layers(objects, texts, fills[:_MOST_FILLS], patches, paper_of(page))
    shown, hidden = [], []
    recognised: list[int] = []
    for layer in sorted(set(layers.tolist())) or [_PLAIN]:
        with native.left_out(objects.handles_at(texts[layers != layer])):
            letters = letters_of(page, objects)
        is_hidden = (letters.sizes < _SMALLEST_SIZE) | (layer == _HIDDEN)
        is_shown = ~is_hidden
        if layer >= _FAINT and len(letters.codes):
            unseen, dark = _unseen(page, objects, texts[layers == layer], letters)
            unseen |= _cut_into(letters, unseen, covers)
            letters.codes[unseen & dark] = BLACKED_OUT
            is_shown &= ~unseen | dark
            is_hidden |= unseen & ~dark & (layer == _FAINT)
        # A watermark is also a picture over the whole page, but the text shows through it.
        if layer == _ON_SCAN or (
            layer == _UNDER_SCAN and _is_mostly_unseen(page, objects, texts[layers == layer], letters)
        ):
            recognised += np.unique(letters.owners).tolist()
        shown.append(letters if is_shown.all() else letters.take(is_shown))
        hidden.append(letters.take(is_hidden))
    if len(shown) == 1:
        return Seen(shown[0], hidden[0], recognised)
    return Seen(joined(shown), _without_copies(joined(hidden), joined(shown)), recognised)


def _without_copies(hidden: Letters, shown: Letters) -> Letters:
    """A printer driver draws a page in bands, and a letter on the edge of one in both."""

    def places(letters: Letters) -> list[tuple[int, ...]]:
        return list(map(tuple, np.column_stack([letters.codes, letters.boxes[:, :2].round()]).tolist()))

    seen = set(places(shown)) if len(hidden.codes) else set()
    return hidden.take(np.array([place not in seen for place in places(hidden)], bool))


def _layers(objects: Objects, texts: Ints, fills: list[int], patches: list[Box], paper: Box) -> tuple[Ints, list[Box]]:
    """The layer of each text object, and the areas that lie over some."""
    boxes, colours = objects.boxes[texts], objects.fill_colours(texts)
    modes = native.each("FPDFTextObj_GetTextRenderMode", objects.handles_at(texts))
    inkless = (modes == raw.FPDF_TEXTRENDERMODE_INVISIBLE) | (
        (modes == raw.FPDF_TEXTRENDERMODE_FILL) & (colours[:, 3] == 0)
    )
    images = objects.of_kind(raw.FPDF_PAGEOBJ_IMAGE)
    images = images[~objects.clipped[images]][:_MOST_FILLS]
    backdrops = np.full((len(texts), 3), 255.0)
    covers = np.zeros(len(texts), np.int64)  # The first thing drawn over it.
    on_scan = np.zeros(len(texts), bool)
    scans = []
    fill_colours = dict(zip(fills, objects.fill_colours(np.array(fills, np.int64)), strict=True))
    for index in sorted([*fills, *images.tolist()]):
        area, colour = Box(*objects.boxes[index].tolist()), fill_colours.get(index)
        if colour is not None and colour[3] < 255:
            continue
        within = centred_in(boxes, area)
        backdrops[within & (texts > index)] = np.inf if colour is None else colour[:3]
        covers[(covers == 0) & (texts < index) & _reaches(area, boxes)] = index
        if colour is None:
            on_scan |= within & inkless
            if area.width * area.height > _SCAN_SHARE * paper.width * paper.height:
                scans.append(index)
    for patch in patches:
        covers[(covers == 0) & _reaches(patch, boxes)] = len(objects.kinds)
    off_paper = (boxes[:, :2] > paper[2:]).any(axis=1) | (boxes[:, 2:] < paper[:2]).any(axis=1)
    faint = (abs(colours[:, :3] - backdrops).max(axis=1) < _SAME_COLOUR) | objects.optional[texts]
    depths = np.unique(np.append(covers, 0), return_inverse=True)[1][:-1].clip(max=_MOST_COVERED_LAYERS)
    tests = [off_paper | objects.clipped[texts], on_scan, inkless, np.isin(covers, scans), covers > 0, faint]
    layers = np.select(tests, [_HIDDEN, _ON_SCAN, _HIDDEN, _UNDER_SCAN, _COVERED + depths, _FAINT], _PLAIN)
    over = np.unique(covers[(covers > 0) & (covers < len(objects.kinds))])
    return layers, [*patches, *(Box(*box) for box in objects.boxes[over].tolist())]


def _reaches(area: Box, boxes: native.Floats) -> Flags:
    """Whether it could hide a whole letter of each."""
    overlap = np.minimum(boxes[:, 2:], area[2:]) - np.maximum(boxes[:, :2], area[:2])
    letter = (boxes[:, 2:] - boxes[:, :2]).min(axis=1)
    reached: Flags = (overlap.min(axis=1) > 0.4 * letter) & (overlap.max(axis=1) > 0.6 * letter)
    return reached


def _is_mostly_unseen(page: Any, objects: Objects, layer: Ints, letters: Letters) -> bool:
    sample = letters.take(np.arange(min(len(letters.codes), _SAMPLE_LETTERS)))
    return len(sample.codes) > 0 and bool(_unseen(page, objects, layer, sample)[0].mean() > 0.9)


def _unseen(page: Any, objects: Objects, layer: Ints, letters: Letters) -> tuple[Flags, Flags]:
    """For each letter, whether the page looks the same without its layer, and whether it is dark there."""
    unseen, dark = np.zeros((2, len(letters.codes)), bool)
    area = common(around(letters.boxes), paper_of(page))
    if min(area.width, area.height) < 3:
        return unseen, dark
    scale = min(_SCALE, (_MOST_PIXELS / (area.width * area.height)) ** 0.5)
    whole = render(page, area, scale, grey=False).convert("RGB")
    with native.left_out(objects.handles_at(layer)):
        without = render(page, area, scale, grey=False).convert("RGB")
    changed = np.asarray(ImageChops.difference(whole, without)).max(axis=2) > _SAME_COLOUR
    lightness = np.asarray(whole).max(axis=2)
    # The middle of a letter, clear of its neighbours' ink.
    boxes = letters.boxes.copy()
    if (letters.directions == 0).all():
        inset = (boxes[:, 2] - boxes[:, 0]) / 4
        boxes[:, 0], boxes[:, 2] = boxes[:, 0] + inset, boxes[:, 2] - inset
        boxes[:, 1], boxes[:, 3] = (letters.origins[:, 1] + share * letters.sizes for share in (-0.7, 0))
    pixels = ((boxes - [area.left, area.top] * 2) * scale).clip(min=0).astype(np.int64).tolist()
    for index, (left, top, right, bottom) in enumerate(pixels):
        spot = slice(top, bottom + 1), slice(left, right + 1)
        if changed[spot].size and not changed[spot].any():
            unseen[index], dark[index] = True, np.median(lightness[spot]) < _DARK
    # A dot is easily missed, so it follows the letters beside it.
    slight = ~np.array([chr(code).isalnum() for code in letters.codes.tolist()])
    unseen &= ~slight | np.append(False, unseen[:-1]) | np.append(unseen[1:], False)
    inkless = [owner for owner in np.unique(letters.owners[unseen]).tolist() if not _has_ink(page, objects, owner)]
    return unseen & ~np.isin(letters.owners, inkless), dark


def _cut_into(letters: Letters, unseen: Flags, covers: list[Box]) -> Flags:
    """What sticks out from under a patch is the edge of a letter. It must not join the digits on the patch."""
    joined_on = ~letters.parted[:-1]
    at_edge = np.append(unseen[1:] & joined_on, False) | np.append(False, unseen[:-1] & joined_on)
    cut = np.zeros(len(unseen), bool)
    for index in np.flatnonzero(at_edge & ~unseen).tolist():
        letter = Box(*letters.boxes[index].tolist())
        parts = (common(letter, cover) for cover in covers)
        cut[index] = any(part.width > 0.3 * letter.width and part.height > 0.4 * letter.height for part in parts)
    return cut


def _has_ink(page: Any, objects: Objects, index: int) -> bool:
    """A font that is neither in the file nor on this machine draws nothing, though its readers see it."""
    text = raw.FPDF_PAGEOBJECT.from_buffer_copy(objects.handles[index].tobytes())
    bitmap = raw.FPDFTextObj_GetRenderedBitmap(page.pdf, page, text, 1.0)
    if not bitmap:
        return True
    return bool(pdfium.PdfBitmap.from_raw(bitmap).to_numpy()[..., 3].any())
