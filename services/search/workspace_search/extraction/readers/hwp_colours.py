"""Which text of an HWP 5 or HWPML file has the colour of what lies behind it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from .colours import CLEAR, WHITE, blends


class Letters(NamedTuple):
    ink: str
    shade: str
    fill: int


@dataclass
class HangulColours:
    """By the numbers of character styles, paragraph styles and fills."""

    letters: dict[int, Letters] = field(default_factory=dict)
    paragraph_fills: dict[int, int] = field(default_factory=dict)
    fills: dict[int, str] = field(default_factory=dict)
    paper: str = WHITE

    def fill(self, number: int) -> str:
        return self.fills.get(number, CLEAR)

    def is_unseen(self, character_style: int, paragraph_style: int, around: Iterable[str]) -> bool:
        """`around` are the fills of the cells and boxes that hold the paragraph, the nearest first."""
        if (letters := self.letters.get(character_style)) is None:
            return False
        layers = [letters.shade, self.fill(letters.fill), self.fill(self.paragraph_fills.get(paragraph_style, 0))]
        # Some programs store white for no fill, so white text needs white all the way down.
        filled = (each for each in (*layers, *around) if not letters.ink == each == WHITE)
        return blends(letters.ink, [*filled, self.paper])
