"""What stands on a page. x grows to the right and y downwards. An em is the size of the letters at hand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from ..marks import is_amount

_NO_VALUE = re.compile(r"[-–—−]{1,3}|n\.?/?a\.?", re.IGNORECASE)
_DIGIT = re.compile(r"\d")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def touches(self, other: "Box", reach: float = 0) -> bool:
        across = self.left - reach < other.right and other.left - reach < self.right
        return across and self.top - reach < other.bottom and other.top - reach < self.bottom

    def union(self, other: "Box") -> "Box":
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Box(left, top, max(self.right, other.right), max(self.bottom, other.bottom))


class Rule(NamedTuple):
    """A straight line: a horizontal one is `at` a y and runs along x, a vertical one the other way round."""

    at: float
    start: float
    end: float


@dataclass
class Rules:
    """Each list is sorted. `shades` are the upper and lower edges of filled areas."""

    horizontal: list[Rule] = field(default_factory=list)
    vertical: list[Rule] = field(default_factory=list)
    shades: list[Rule] = field(default_factory=list)


class Paragraph(NamedTuple):
    text: str
    heading: bool = False


class Span(NamedTuple):
    """The first and last row and column of a merged cell, counted from 0."""

    top: int
    left: int
    bottom: int
    right: int


class Column(NamedTuple):
    left: float
    right: float


class Table(NamedTuple):
    rows: list[list[str]]
    spans: tuple[Span, ...] = ()
    columns: Sequence[Column] = ()  # Of a table without a grid.


# A box is the place of a picture.
Block = Paragraph | Table | Box


@dataclass(slots=True, eq=False)
class Phrase:
    """Letters that follow each other on one baseline. With a `block`, it keeps that block's place among them."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int = 0  # When it was drawn.
    spaced: bool = False  # A space was drawn after it.
    struck: bool = False
    shift: int = 0  # 1 if raised, -1 if lowered.
    block: Block | None = None

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, self.baseline - 0.3 * self.size

    @property
    def is_value(self) -> bool:
        return is_value(self.text)

    def overlap(self, left: float, right: float) -> float:
        return min(self.right, right) - max(self.left, left)


# Phrases side by side, from left to right, with room or a rule between them.
Line = list[Phrase]


@lru_cache(maxsize=4096)
def is_value(text: str) -> bool:
    """An amount, or the sign that stands for a missing one."""
    return len(text) < 40 and (is_amount(text) if _DIGIT.search(text) else bool(_NO_VALUE.fullmatch(text)))


def pitch(upper: Line, lower: Line) -> float:
    """From one baseline to the next, in ems."""
    return (lower[0].baseline - upper[0].baseline) / min(upper[0].size, lower[0].size)


def place_of(block: Block, box: Box) -> Phrase:
    return Phrase("", box.left, box.right, box.top, 1, block=block)
