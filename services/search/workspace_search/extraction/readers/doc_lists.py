"""The automatic numbers of a Word 97 file, from the list tables that Microsoft's MS-DOC describes."""

import struct
from typing import Any

from .numbering import Level, NumberedList

_LISTS, _OVERRIDES = 0x2E2, 0x2EA  # Where the file's header gives their offsets and sizes.
_BULLET = 23
_NUMERALS = {
    1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 18: "decimalEnclosedCircle",
    22: "decimalZero", 24: "ganada", 25: "chosung", 255: "none",
}  # fmt: skip


class Lists:
    def __init__(self, header: bytes, tables: bytes) -> None:
        self._tables, self._at = tables, 0
        self._schemes: dict[int, NumberedList] = {}
        self._uses: list[tuple[int, dict[int, Level], dict[int, int]]] = []
        if self._seek(header, _LISTS):
            for scheme, flags in [self._take("<i22xBx") for _ in range(self._take("<h")[0])]:
                self._schemes[scheme] = NumberedList({depth: self._level() for depth in range(1 if flags & 1 else 9)})
        if self._seek(header, _OVERRIDES):
            uses = [self._take("<i8xB3x") for _ in range(self._take("<i")[0])]
            self._uses = [self._use(scheme, overrides) for scheme, overrides in uses]

    def next_label(self, use: int, depth: int) -> str:
        """Lists of one scheme count on from each other, unless one of them restarts."""
        if not 0 < use <= len(self._uses):
            return ""
        scheme, levels, restarts = self._uses[use - 1]
        counter = self._schemes.setdefault(scheme, NumberedList({}))
        counter.levels = levels
        if depth in restarts:
            counter.counts[depth] = restarts.pop(depth) - 1
        return counter.next_label(depth)

    def _use(self, scheme: int, overrides: int) -> tuple[int, dict[int, Level], dict[int, int]]:
        levels, restarts = dict(self._schemes[scheme].levels if scheme in self._schemes else {}), {}
        self._take("<4x")
        for _ in range(overrides):
            start, flags = self._take("<iI")
            depth, has_start, has_level = flags & 15, flags & 16, flags & 32
            if has_level:
                levels[depth] = self._level()
            if has_start:
                restarts[depth] = levels[depth].start if has_level else start
        return scheme, levels, restarts

    def _level(self) -> Level:
        start, kind, character_bytes, paragraph_bytes = self._take("<iB19xBB2x")
        (length,) = self._take(f"<{character_bytes + paragraph_bytes}xH")
        template = "".join(f"%{unit + 1}" if unit < 9 else chr(unit) for unit in self._take(f"<{length}H"))
        return Level("•" if kind == _BULLET else template, _NUMERALS.get(kind, ""), start)

    def _seek(self, header: bytes, field: int) -> bool:
        self._at, size = struct.unpack_from("<II", header, field)
        return bool(size)

    def _take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(layout, self._tables, self._at)
        self._at += struct.calcsize(layout)
        return values
