"""Tells a picture that may hold writing from one that does not, at a small part of the cost of OCR.

Writing is thin strokes, close together, on an even ground. Leaves and gravel have no even ground.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

Pixels = NDArray[np.uint8]

_MOST_PIXELS = 3_200_000
_TILE = 16  # Pixels. Letters of about this height are looked for, in the picture at several sizes.
_FAINTEST_INK = 28  # Out of 255.
_TILES_IN_A_ROW = 3
_PAPER_LEVELS = 6
_PAPER_SHARE = 0.6


def may_hold_writing(picture: Image.Image) -> bool:
    """`picture` is greyscale."""
    picture = reduced(picture)
    # In a scan or a screenshot, one short number is worth reading.
    in_a_row = 1 if is_on_plain_paper(picture) else _TILES_IN_A_ROW
    both_ways = (each for pixels, _ in _sizes(picture) for each in (pixels, 255 - pixels))
    return any(_has_a_row(_written_tiles(pixels), in_a_row) for pixels in both_ways)


def dark_writing(picture: Image.Image) -> Image.Image:
    """White where the picture has dark writing, and black elsewhere."""
    area = Image.new("L", picture.size)
    for pixels, factor in _sizes(picture):
        if _has_a_row(written := _written_tiles(pixels), _TILES_IN_A_ROW - 1):
            tiles = Image.fromarray(written.astype(np.uint8) * 255)
            area.paste(255, (0, 0), ImageOps.scale(tiles, _TILE * factor, Image.Resampling.NEAREST))
    return area


def is_on_plain_paper(picture: Image.Image) -> bool:
    commonest = np.convolve(picture.histogram(), np.ones(_PAPER_LEVELS)).max()
    return bool(commonest > _PAPER_SHARE * picture.width * picture.height)


def reduced(picture: Image.Image) -> Image.Image:
    return picture.reduce(math.ceil((picture.width * picture.height / _MOST_PIXELS) ** 0.5))


def _sizes(picture: Image.Image) -> Iterator[tuple[Pixels, int]]:
    """In whole tiles, from the smallest up, each with the factor by which it is reduced."""
    sizes = [picture]
    while min(sizes[-1].size) > _TILE:
        sizes.append(sizes[-1].reduce(2))
    for halvings, size in reversed(list(enumerate(sizes))):
        yield np.pad(np.asarray(size), [(0, -side % _TILE) for side in size.size[::-1]], mode="edge"), 2**halvings


def ground_of(pixels: Pixels, doublings: int = 3) -> Pixels:
    """The picture without its dark strokes, up to a width of 2 to the power of `doublings`."""
    ground = np.pad(pixels, 2**doublings, mode="edge")
    for pick in (np.maximum, np.minimum):
        for step in (1, *(2**power for power in range(doublings))):
            ground = pick(ground[step:], ground[:-step])
            ground = pick(ground[:, step:], ground[:, :-step])
    return ground


def _written_tiles(pixels: Pixels) -> NDArray[np.bool_]:
    ground = ground_of(pixels)
    depth = ground - pixels
    deepest = _by_tile(np.maximum, depth)
    unevenness = _by_tile(np.maximum, ground) - _by_tile(np.minimum, ground)
    rows, columns = np.nonzero((deepest >= _FAINTEST_INK) & (unevenness < 0.2 * deepest))
    tiles = depth.reshape(-1, _TILE, deepest.shape[1], _TILE)[rows, :, columns]
    peaks = deepest[rows, columns, None, None]
    ink = tiles > peaks // 2
    clean = (tiles <= peaks // 8).mean(axis=(1, 2))
    edges_across = (ink[:, :, 1:] != ink[:, :, :-1]).sum(axis=(1, 2))
    edges_down = (ink[:, 1:] != ink[:, :-1]).sum(axis=(1, 2))
    # One line, such as a wire or a branch, has too few edges or has them in one direction only.
    lettered = (np.minimum(edges_across, edges_down) >= 0.7 * _TILE) & (edges_across + edges_down >= 2.5 * _TILE)
    written = np.zeros(deepest.shape, bool)
    written[rows, columns] = lettered & (clean > 0.4)
    return written


def _by_tile(pick: np.ufunc, pixels: Pixels) -> Pixels:
    bands = pick.reduce(pixels.reshape(-1, _TILE, pixels.shape[1]), axis=1)
    tiles: Pixels = pick.reduce(bands.reshape(len(bands), -1, _TILE), axis=2)
    return tiles


def _has_a_row(written: NDArray[np.bool_], length: int) -> bool:
    for tiles in (written, written.T):
        row = tiles
        for _ in range(length - 1):
            row = row[:, 1:] & row[:, :-1]
        if row.any():
            return True
    return False
