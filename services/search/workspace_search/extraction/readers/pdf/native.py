"""Calls into pdfium. A page has thousands of letters, so one call is mapped over them all and fills an array."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Handle = int  # The address of something that pdfium owns.

_LARGEST = 1e7
# A handle, an index, and the address of a place for a result.
_TYPES = {"h": ctypes.c_size_t, "i": ctypes.c_int, "o": ctypes.c_size_t}


@cache
def function(name: str, takes: str, gives: str = "i") -> Callable[..., int]:
    """One of pdfium's functions, on plain integers. `takes` has a letter of _TYPES for each argument."""
    prototype = ctypes.PYFUNCTYPE(_TYPES[gives], *(_TYPES[letter] for letter in takes))
    return prototype(handle_of(getattr(raw, name)))


def handle_of(pointer: Any) -> Handle:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def each(name: str, handles: Sequence[Handle], gives: str = "i") -> Ints:
    return np.fromiter(map(function(name, "h", gives), handles), np.int64, len(handles))


def each_index(name: str, owner: Handle, indexes: Sequence[int], gives: str = "i") -> Ints:
    return np.fromiter(map(function(name, "hi", gives), repeat(owner), indexes), np.int64, len(indexes))


def results(
    name: str, handles: Sequence[Handle], width: int, kind: type = np.float32, *, whole: bool = False
) -> Floats:
    """A row for each handle, of a function that gives `width` numbers one by one, or `whole` in a struct."""
    rows: NDArray[Any] = np.zeros((len(handles), width), kind)
    places = [_places(rows, column) for column in range(1 if whole else width)]
    list(map(function(name, "h" + "o" * len(places)), handles, *places))
    return _finite(rows)


def letter_boxes(layer: Handle, indexes: Sequence[int]) -> Floats:
    """Left, top, right and bottom, with y downwards. A box is as wide as the letter's step."""
    rows = np.zeros((len(indexes), 4), np.float32)
    list(map(function("FPDFText_GetLooseCharBox", "hio"), repeat(layer), indexes, _places(rows, 0)))
    return _finite(rows * [1.0, -1.0, 1.0, -1.0])


def string(getter: Callable[..., int], *arguments: Any) -> str:
    """pdfium gives a string's size on the first call, and its UTF-16 on the second."""
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")


@contextmanager
def left_out(handles: Sequence[Handle]) -> Iterator[None]:
    """The page is drawn, and its text is read, as if it lacked these objects."""
    set_active = function("FPDFPageObj_SetIsActive", "hi")
    list(map(set_active, handles, repeat(0)))
    try:
        yield
    finally:
        list(map(set_active, handles, repeat(1)))


def _finite(rows: NDArray[Any]) -> Floats:
    """A damaged file can give any number."""
    return np.where(abs(rows) < _LARGEST, rows, 0.0).astype(np.float64, copy=False)


def _places(rows: NDArray[Any], column: int) -> range:
    start, step = rows.ctypes.data + column * rows.itemsize, rows.shape[1] * rows.itemsize
    return range(start, start + len(rows) * step, step)
