"""Boxes as rows of left, top, right and bottom. y grows downwards, so it is the negative of the file's."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from ...layout import Box
from .native import Flags, Floats

# A matrix is three rows: where the x axis goes, where the y axis goes, and where the origin goes.
FLIP = np.array([[1.0, 0.0], [0.0, -1.0], [0.0, 0.0]])


def moved(points: Floats, matrix: Floats) -> Floats:
    result: Floats = points @ matrix[:2] + matrix[2]
    return result


def combined(inner: Floats, outer: Floats) -> Floats:
    """Two matrices, or two stacks of them."""
    result: Floats = inner @ outer[..., :2, :]
    result[..., 2, :] += outer[..., 2, :]
    return result


def moved_boxes(boxes: Floats, matrix: Floats) -> Floats:
    corners = moved(boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]], matrix)
    return np.concatenate([corners.min(axis=1), corners.max(axis=1)], axis=1)


def turned(boxes: Floats, quarters: int) -> Floats:
    """As they stand once text that runs this many quarter turns anticlockwise is upright."""
    for _ in range(quarters % 4):
        boxes = boxes[:, [3, 0, 1, 2]] * np.array([-1.0, 1.0, -1.0, 1.0])
    return boxes


def turned_box(box: Box, quarters: int) -> Box:
    return Box(*turned(np.array([box]), quarters)[0].tolist()) if quarters % 4 else box


def centred_in(boxes: Floats, area: Box) -> Flags:
    x, y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
    return (area.left <= x) & (x <= area.right) & (area.top <= y) & (y <= area.bottom)


def around(boxes: Floats) -> Box:
    return Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())


def around_points(points: Iterable[Sequence[float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def common(first: Box, second: Box) -> Box:
    left, top = max(first.left, second.left), max(first.top, second.top)
    return Box(left, top, max(left, min(first.right, second.right)), max(top, min(first.bottom, second.bottom)))


def paper_of(page: Any) -> Box:
    left, bottom, right, top = page.get_bbox()
    return Box(left, -top, right, -bottom)


def render(page: Any, area: Box, scale: float, *, grey: bool, annotations: bool = True) -> Image.Image:
    paper = paper_of(page)
    crop = (area.left - paper.left, paper.bottom - area.bottom, paper.right - area.right, area.top - paper.top)
    bitmap = page.render(scale=scale, crop=crop, grayscale=grey, draw_annots=annotations, may_draw_forms=False)
    picture: Image.Image = bitmap.to_pil()
    return picture
