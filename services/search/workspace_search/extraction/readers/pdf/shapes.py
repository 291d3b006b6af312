"""The rules and filled areas among a page's paths."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pypdfium2.raw as raw

from ...layout import Box, Rule, Rules
from ...layout.rules import merged
from . import native
from .geometry import around_points, moved, turned
from .native import Floats, Ints
from .objects import Objects, points_of

_THIN = 3.2  # Points.
_STRAIGHT = 0.6  # How far the ends of a rule may be from level.
_MOST_SEGMENTS = 40_000  # A map has millions, and no table.
_OUTLINE_SEGMENTS = 12
_OUTLINE_HEIGHT = 60


@dataclass
class Shapes:
    strokes: list[Box] = field(default_factory=list)  # Each is thin, and level or upright.
    fills: list[int] = field(default_factory=list)  # Indexes of objects.
    shades: list[Box] = field(default_factory=list)
    outlines: list[tuple[Box, int]] = field(default_factory=list)  # Perhaps letters, with the count of their segments.

    def rules(self, quarters: int) -> Rules:
        horizontal, vertical = [], []
        for left, top, right, bottom in _upright(self.strokes, quarters):
            if right - left >= bottom - top:
                horizontal.append(Rule((top + bottom) / 2, left, right))
            if right - left <= bottom - top:
                vertical.append(Rule((left + right) / 2, top, bottom))
        edges = [Rule(y, box[0], box[2]) for box in _upright(self.shades, quarters) for y in (box[1], box[3])]
        lists = (merged(rules) for rules in (horizontal, vertical, edges))
        return Rules(*(sorted(rule for rule in rules if rule.end - rule.start > _THIN) for rules in lists))


def shapes_of(objects: Objects) -> Shapes:
    shapes, paths = Shapes(), objects.of_kind(raw.FPDF_PAGEOBJ_PATH)
    paths = paths[~objects.clipped[paths]]
    if not len(paths):
        return shapes
    handles = objects.handles_at(paths)
    modes = native.results("FPDFPath_GetDrawMode", handles, 2, np.int32).astype(bool).tolist()
    counts = native.each("FPDFPath_CountSegments", handles).tolist()
    colours = objects.fill_colours(paths)
    opaque, tinted = (colours[:, 3] > 0).tolist(), (colours[:, :3].min(axis=1) < 252).tolist()
    budget = _MOST_SEGMENTS
    for number, (index, matrix) in enumerate(zip(paths.tolist(), objects.matrices(paths), strict=True)):
        box, count = Box(*objects.boxes[index].tolist()), counts[number]
        filled, stroked = modes[number][0] and opaque[number], modes[number][1]
        if min(box.width, box.height) <= _THIN:
            shapes.strokes += [box] if filled or stroked else []
            continue
        if filled:
            shapes.fills.append(index)
        if filled and count >= _OUTLINE_SEGMENTS and box.height < _OUTLINE_HEIGHT:
            shapes.outlines.append((box, count))
        if filled and not stroked and count <= 5:
            shapes.shades += [box] if tinted[number] else []
        elif 1 < count <= budget and max(box.width, box.height) > 12 and (filled or stroked):
            budget -= count
            segments = native.each_index("FPDFPath_GetPathSegment", handles[number], range(count), "h")
            shapes.strokes += _strokes(segments, matrix, stroked=stroked)
    return shapes


def _strokes(segments: Ints, matrix: Floats, *, stroked: bool) -> list[Box]:
    points = moved(points_of(segments), matrix).tolist()
    kinds = native.each("FPDFPathSegment_GetType", segments.tolist()).tolist()
    if stroked:
        pairs = (
            pair for pair, kind in zip(pairwise(points), kinds[1:], strict=True) if kind == raw.FPDF_SEGMENT_LINETO
        )
        return [box for box in map(around_points, pairs) if min(box.width, box.height) < _STRAIGHT]
    starts = [index for index, kind in enumerate(kinds) if kind == raw.FPDF_SEGMENT_MOVETO]
    parts = [around_points(points[start:end]) for start, end in pairwise([*starts, len(points)])]
    if len(parts) == 2 and all(abs(outer - inner) <= _THIN for outer, inner in zip(*parts, strict=True)):
        left, top, right, bottom = parts[0]  # A frame, drawn as an area with a hole.
        return [Box(left, y, right, y) for y in (top, bottom)] + [Box(x, top, x, bottom) for x in (left, right)]
    if raw.FPDF_SEGMENT_BEZIERTO in kinds:
        return []
    return [box for box in parts if min(box.width, box.height) <= _THIN]


def _upright(boxes: list[Box], quarters: int) -> list[list[float]]:
    upright: list[list[float]] = turned(np.array(boxes), quarters).tolist() if boxes else []
    return upright
