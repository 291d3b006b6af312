"""What a page draws, in the order of drawing, with the contents of its forms in their place."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as raw

from ...layout import Box
from . import native
from .geometry import FLIP, around, combined, common, moved_boxes
from .native import Flags, Floats, Handle, Ints

_DEEPEST_FORM = 30
_OPTIONAL = "OC\0".encode("utf-16-le")


class Objects(NamedTuple):
    """Parallel arrays. An object's index tells what it is drawn over."""

    handles: Ints
    kinds: Ints
    boxes: Floats
    frames: Floats  # The matrix from the form that holds it to the page.
    clipped: Flags  # It lies wholly outside the area in which it may be drawn.
    optional: Flags  # It is on a layer that can be switched off.

    def of_kind(self, kind: int) -> Ints:
        return np.flatnonzero(self.kinds == kind)

    def handles_at(self, indexes: Ints | Flags) -> list[Handle]:
        handles: list[Handle] = self.handles[indexes].tolist()
        return handles

    def matrices(self, indexes: Ints) -> Floats:
        return combined(_own_matrices(self.handles_at(indexes)), self.frames[indexes])

    def fill_colours(self, indexes: Ints) -> Floats:
        """Red, green, blue and opacity, up to 255."""
        return native.results("FPDFPageObj_GetFillColor", self.handles_at(indexes), 4, np.uint32)


def objects_of(page: Any) -> Objects:
    count = raw.FPDFPage_CountObjects(page)
    return _flattened(native.each_index("FPDFPage_GetObject", native.handle_of(page.raw), range(count), "h"), FLIP, 0)


def points_of(segments: Ints) -> Floats:
    return native.results("FPDFPathSegment_GetPoint", segments.tolist(), 2)


def _flattened(handles: Ints, frame: Floats, depth: int) -> Objects:
    listed = handles.tolist()
    kinds = native.each("FPDFPageObj_GetType", listed)
    bounds = native.results("FPDFPageObj_GetBounds", listed, 4)
    bounds, clipped = _within_clips(listed, bounds)
    optional = _are_optional(listed)
    frames = np.broadcast_to(frame, (len(listed), 3, 2))
    level = Objects(handles, kinds, moved_boxes(bounds, frame), frames, clipped, optional)
    parts, done = [], 0
    for index in level.of_kind(raw.FPDF_PAGEOBJ_FORM).tolist() if depth < _DEEPEST_FORM else ():
        form = listed[index]
        count = native.function("FPDFFormObj_CountObjects", "h")(form)
        children = native.each_index("FPDFFormObj_GetObject", form, range(count), "h")
        inner = _flattened(children, combined(_own_matrices([form])[0], frame), depth + 1)
        parts.append(tuple(array[done:index] for array in level))
        parts.append(inner._replace(clipped=inner.clipped | clipped[index], optional=inner.optional | optional[index]))
        done = index + 1
    if not parts:
        return level
    parts.append(tuple(array[done:] for array in level))
    return Objects(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _own_matrices(handles: list[Handle]) -> Floats:
    return native.results("FPDFPageObj_GetMatrix", handles, 6, whole=True).reshape(-1, 3, 2)


def _within_clips(handles: list[Handle], bounds: Floats) -> tuple[Floats, Flags]:
    """pdfium keeps only the clips that may cut an object, so most have none."""
    clips = native.each("FPDFPageObj_GetClipPath", handles, "h")
    counts = native.each("FPDFClipPath_CountPaths", clips.tolist())
    if not (counts > 0).any():
        return bounds, np.zeros(len(handles), bool)
    count_segments = native.function("FPDFClipPath_CountPathSegments", "hi")
    get_segment = native.function("FPDFClipPath_GetPathSegment", "hii", "h")
    areas: dict[Handle, Box] = {}  # By the first segment, which objects under the same clip share.
    limits = np.tile([-np.inf, -np.inf, np.inf, np.inf], (len(handles), 1))
    for index in np.flatnonzero(counts > 0).tolist():
        clip, limit = int(clips[index]), None
        for path in range(counts[index]):
            if not (key := get_segment(clip, path, 0)):
                continue
            if key not in areas:
                points = points_of(np.array([get_segment(clip, path, n) for n in range(count_segments(clip, path))]))
                areas[key] = around(np.hstack([points, points]))
            limits[index] = limit = common(limit, areas[key]) if limit else areas[key]
    cut = np.hstack([np.maximum(bounds[:, :2], limits[:, :2]), np.minimum(bounds[:, 2:], limits[:, 2:])])
    outside = (cut[:, 0] > cut[:, 2]) | (cut[:, 1] > cut[:, 3])
    return np.where(outside[:, None], bounds, cut), outside


def _are_optional(handles: list[Handle]) -> Flags:
    get_mark = native.function("FPDFPageObj_GetMark", "hi", "h")
    marks = [
        [get_mark(handle, index) for index in range(count)]
        for handle, count in zip(handles, native.each("FPDFPageObj_CountMarks", handles).tolist(), strict=True)
    ]
    optional = set(filter(_is_optional, {mark for own in marks for mark in own}))
    return np.array([not optional.isdisjoint(own) for own in marks], bool)


def _is_optional(mark: Handle) -> bool:
    name, size = ctypes.create_string_buffer(len(_OPTIONAL)), ctypes.c_ulong()
    get_name = native.function("FPDFPageObjMark_GetName", "hooo")
    get_name(mark, ctypes.addressof(name), len(_OPTIONAL), ctypes.addressof(size))
    return name.raw == _OPTIONAL
