"""Which of an RTF file's text has the colour of what lies behind it."""

import re
from dataclasses import dataclass, replace
from typing import Self

from .colours import CLEAR, UNTOLD, WHITE, blends

_TABLE = re.compile(rb"\\colortbl((?:[^{}]|\{[^{}]*\})*)")
_PART = re.compile(rb"\\(red|green|blue)(\d{1,3})")
_WHITE_PAGE = rb"(?:(?!fillColor|fillType|fillBlip).){0,2000}fillColor\}\s*\{\\sv 16777215\}"
_BEHIND_TEXT = re.compile(rb"\\shpfblwtxt1|fBehindDocument\}\s*\{\\sv 1|\\background\b(?!%s)" % _WHITE_PAGE, re.DOTALL)
_OF_LETTERS = {
    "cf": "ink", "highlight": "highlight", "cb": "shade", "chcbpat": "shade", "chshdng": "pattern",
    "outl": "effect", "shad": "effect", "embo": "effect", "impr": "effect",
}  # fmt: skip
_OF_PARAGRAPHS = {"cbpat": "paragraph_shade", "shading": "paragraph_pattern", "itap": "table_depth"}


@dataclass(frozen=True)
class Paint:
    """The colours are numbers in the file's table, where 0 is none."""

    ink: int = 0
    highlight: int = 0
    shade: int = 0
    pattern: int = 0
    effect: int = 0
    paragraph_shade: int = 0
    paragraph_pattern: int = 0
    table_depth: int = 0

    def after(self, word: str, number: int) -> Self:
        if name := _OF_LETTERS.get(word) or _OF_PARAGRAPHS.get(word):
            return self if getattr(self, name) == number else replace(self, **{name: number})
        if word in ("plain", "pard"):
            return replace(self, **dict.fromkeys((_OF_LETTERS if word == "plain" else _OF_PARAGRAPHS).values(), 0))
        return self


class RtfColours:
    def __init__(self, data: bytes) -> None:
        table = _TABLE.search(data)
        self._colours = dict(enumerate(map(_colour, table[1].split(b";")))) if table else {}
        self._paper = UNTOLD if _BEHIND_TEXT.search(data) else WHITE
        self._cells: list[str] = []
        self._row = self._next_cell = CLEAR

    def learn(self, word: str, number: int) -> None:
        """From the definition of a table's row."""
        if word == "trowd":
            self._cells, self._row, self._next_cell = [], CLEAR, CLEAR
        elif word == "trcbpat":
            self._row = self._colours.get(number, UNTOLD)
        elif word == "clcbpat" and self._next_cell != UNTOLD:
            self._next_cell = self._colours.get(number, UNTOLD)
        elif word == "clshdng" and number:
            self._next_cell = UNTOLD
        elif word == "cellx":
            self._cells.append(self._next_cell or self._row)
            self._next_cell = CLEAR

    def is_unseen(self, paint: Paint, cell: int | None, *, is_in_a_box: bool) -> bool:
        if paint.effect or not (ink := self._colours.get(paint.ink)):
            return False
        layers = [
            self._shade(paint.highlight, 0),
            self._shade(paint.shade, paint.pattern),
            self._shade(paint.paragraph_shade, paint.paragraph_pattern),
        ]
        if cell is not None:
            layers.append(self._cells[cell] if cell < len(self._cells) and paint.table_depth < 2 else UNTOLD)
        return blends(ink, [*layers, UNTOLD if is_in_a_box else self._paper])

    def _shade(self, number: int, pattern: int) -> str:
        return UNTOLD if pattern else self._colours.get(number, UNTOLD) if number else CLEAR


def _colour(entry: bytes) -> str:
    parts = dict(_PART.findall(entry))
    return (
        bytes(int(parts.get(name, 0)) & 255 for name in (b"red", b"green", b"blue")).hex().upper() if parts else CLEAR
    )
