"""Prepares a picture for tesseract, which wants level lines of dark letters on white, and nothing else."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageFilter

from .writing import dark_writing, ground_of, reduced

Mask = NDArray[np.bool_]

_RULE_SHARE = 1 / 32  # Of the page's width: a stroke this long is a rule, not part of a letter.
_STEEPEST = 20  # Degrees.
_LEVEL = 0.3
_INK_SAMPLE = 20_000
_WHITE = 280  # Past 255, so that the grain of the paper goes too.
_COARSE = 6  # Pixels.
_DARKEST_PAPER = 0.75  # Of the paper under its writing.
_EVEN = 12  # Levels of grey.


def without_rules(page: Image.Image) -> Image.Image:
    ink = page.point(lambda level: 255 * (level < 170))
    reach = max(22, round(min(page.size) * _RULE_SHARE / 2))
    for along, around in (((reach, 0), (reach + 2, 2)), ((0, reach), (2, reach + 2))):
        middles = ink.filter(ImageFilter.BoxBlur(along)).point(lambda level: 255 * (level > 250))
        rules = middles.filter(ImageFilter.BoxBlur(around)).point(lambda level: 255 * (level > 0))
        page = ImageChops.lighter(page, rules)
    return page


def as_if_scanned(photo: Image.Image) -> Image.Image | None:
    """The paper in a photograph, without its shadows and surroundings. None if it has no dark writing."""
    small = reduced(photo)
    ground = Image.fromarray(ground_of(np.asarray(small), doublings=4))
    area = Image.fromarray(_paper(small, ground)).convert("L").resize(photo.size, Image.Resampling.NEAREST)
    if (box := area.getbbox()) is None:
        return None
    light = np.asarray(ground.resize(photo.size).crop(box)).clip(min=1)
    lit = (np.asarray(photo.crop(box), np.float32) * _WHITE / light).clip(max=255).astype(np.uint8)
    return ImageChops.lighter(Image.fromarray(lit), ImageChops.invert(area.crop(box)))


def _paper(photo: Image.Image, ground: Image.Image) -> Mask:
    """The even ground that the writing is on, as far as it reaches, with whatever that surrounds."""
    coarse = ground.reduce(_COARSE)
    roughness = ImageChops.difference(
        *(coarse.filter(pick(3)) for pick in (ImageFilter.MaxFilter, ImageFilter.MinFilter))
    )
    bare = ImageChops.difference(coarse, photo.reduce(_COARSE)).point(lambda depth: 255 * (depth <= _EVEN))
    # The ground of a carpet is even too, but hardly any of it is bare.
    even = (np.asarray(roughness) <= _EVEN) & (np.asarray(bare.filter(ImageFilter.BoxBlur(4))) > 255 / 3)
    written = np.asarray(dark_writing(photo).reduce(_COARSE)) > 0
    levels = np.asarray(coarse)
    if written.any():  # A smooth table top is darker than the paper on it.
        even &= levels > _DARKEST_PAPER * np.percentile(levels[written], 20)
    paper = np.pad(_spread(written, even) | written, 1)
    border = np.pad(np.zeros(even.shape, bool), 1, constant_values=True)
    return _widened(~_spread(border, ~paper)[1:-1, 1:-1])


def _spread(seeds: Mask, within: Mask) -> Mask:
    reached = seeds & within
    while ((wider := _widened(reached) & within) != reached).any():
        reached = wider
    return reached


def _widened(mask: Mask) -> Mask:
    around = np.pad(mask, 1)
    return mask | around[2:, 1:-1] | around[:-2, 1:-1] | around[1:-1, 2:] | around[1:-1, :-2]


def levelled(page: Image.Image) -> Image.Image:
    """Turned by the small angle at which its ink falls most sharply into lines."""
    small = reduced(page)
    pixels = np.asarray(small)
    ys, xs = np.nonzero((ground_of(pixels) - pixels > 50) & (np.asarray(dark_writing(small)) > 0))
    if len(xs) < 500:
        return page
    sample = np.random.default_rng(0).integers(len(xs), size=_INK_SAMPLE)
    ys, xs = ys[sample], xs[sample]

    def sharpness(degrees: float) -> int:
        sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
        # The page may also lie on its side.
        axes = (ys * cosine - xs * sine, xs * cosine + ys * sine)
        return max(int((np.bincount((axis - axis.min() + 0.5).astype(np.int64)) ** 2).sum()) for axis in axes)

    rough = max(sorted(range(-_STEEPEST, _STEEPEST + 1), key=abs), key=sharpness)
    angle = max((rough + step / 10 for step in range(-7, 8)), key=sharpness)
    if abs(angle) < _LEVEL or sharpness(angle) < 1.05 * sharpness(0):
        return page
    return page.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=int(np.median(pixels)))
