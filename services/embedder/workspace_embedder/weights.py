"""Reads a safetensors file of bfloat16 values a row at a time, so that the 138 MB of the token table stay on disk."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_LENGTH_BYTES = 8
_VALUE_BYTES = 2


class Weights:
    def __init__(self, path: Path) -> None:
        self._file = os.open(path, os.O_RDONLY)
        header_bytes = int.from_bytes(os.read(self._file, _LENGTH_BYTES), "little")
        self._tensors = json.loads(os.read(self._file, header_bytes))
        self._data_start = _LENGTH_BYTES + header_bytes

    def whole(self, name: str) -> Floats:
        start, end = self._tensors[name]["data_offsets"]
        return _widened(self._read(start, end - start)).reshape(self._tensors[name]["shape"])

    def rows(self, name: str, numbers: Sequence[int]) -> Floats:
        start, width = self._tensors[name]["data_offsets"][0], self._tensors[name]["shape"][1]
        row_bytes = width * _VALUE_BYTES
        data = b"".join(self._read(start + number * row_bytes, row_bytes) for number in numbers)
        return _widened(data).reshape(len(numbers), width)

    def _read(self, offset: int, size: int) -> bytes:
        return os.pread(self._file, size, self._data_start + offset)


def _widened(data: bytes) -> Floats:
    """A bfloat16 is the upper half of a float32."""
    return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)
