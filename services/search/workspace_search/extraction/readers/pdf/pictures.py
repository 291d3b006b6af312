"""The parts of a page that may hold words which only OCR can read."""

from functools import reduce

import numpy as np
import pypdfium2.raw as raw

from ...layout import Box
from .geometry import centred_in, common
from .objects import Objects
from .shapes import Shapes

# In points. An icon or a rule is smaller, and a pasted amount is not.
_NARROWEST, _LOWEST, _SMALLEST_AREA = 36, 7, 700
_OUTLINED_SEGMENTS = 200  # Print shops turn letters into drawings. This is a few words of them.
_MOST_PICTURES = 12  # More are read as one.
_MOST_PARTS = 2000


def pictures_of(objects: Objects, shapes: Shapes, recognised: list[int], stamps: list[Box], paper: Box) -> list[Box]:
    """`recognised` are the objects of a scanner's own OCR, whose pictures need no more."""
    images = objects.of_kind(raw.FPDF_PAGEOBJ_IMAGE)
    if not (len(images) or stamps or shapes.outlines):
        return []
    parts = [(Box(*box), 1) for box in objects.boxes[images[~objects.clipped[images]]].tolist()]
    # A scan may come in strips.
    areas = [box for box, _ in _clusters(parts, reach=1)] + stamps
    areas += [box for box, count in _clusters(shapes.outlines, reach=14) if count > _OUTLINED_SEGMENTS]
    areas = [common(box, paper) for box, _ in _clusters([(box, 1) for box in areas], reach=-1)]
    read = objects.boxes[np.array(recognised, np.int64)]
    areas = [box for box in areas if _is_large_enough(box) and not centred_in(read, box).any()]
    return areas if len(areas) <= _MOST_PICTURES else [_around(areas)]


def _is_large_enough(box: Box) -> bool:
    shorter, longer = sorted((box.width, box.height))
    return longer >= _NARROWEST and shorter >= _LOWEST and shorter * longer >= _SMALLEST_AREA


def _clusters(parts: list[tuple[Box, int]], reach: float) -> list[tuple[Box, int]]:
    """Boxes that touch as one, with the sum of their counts."""
    if len(parts) > _MOST_PARTS:
        return [(_around([box for box, _ in parts]), sum(count for _, count in parts))]
    clusters: list[tuple[Box, int]] = []
    for box, count in parts:
        while near := [cluster for cluster in clusters if cluster[0].touches(box, reach)]:
            clusters = [cluster for cluster in clusters if cluster not in near]
            box, count = _around([box, *(each for each, _ in near)]), count + sum(each for _, each in near)
        clusters.append((box, count))
    return clusters


def _around(boxes: list[Box]) -> Box:
    return reduce(Box.union, boxes)
