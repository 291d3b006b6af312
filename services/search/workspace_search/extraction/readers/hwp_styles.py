"""The styles that Hangul's three formats share, whichever way each stores them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ..marks import lowered, raised, struck
from .hwp_colours import HangulColours
from .numbering import Level, NumberedList

# In the order of HWP 5's codes, under the names of HWPX without their underscores.
_NUMERALS = {
    "DIGIT": "", "CIRCLEDDIGIT": "decimalEnclosedCircle", "ROMANCAPITAL": "upperRoman", "ROMANSMALL": "lowerRoman",
    "LATINCAPITAL": "upperLetter", "LATINSMALL": "lowerLetter", "CIRCLEDLATINCAPITAL": "circledLetter",
    "CIRCLEDLATINSMALL": "circledLetter", "HANGULSYLLABLE": "ganada", "CIRCLEDHANGULSYLLABLE": "circledGanada",
    "HANGULJAMO": "chosung", "CIRCLEDHANGULJAMO": "circledChosung",
}  # fmt: skip
NUMERAL_NAMES = dict(enumerate(_NUMERALS))


class Heading(NamedTuple):
    """`kind` is NUMBER, OUTLINE or BULLET."""

    kind: str
    numbering: str
    depth: int


@dataclass
class HangulStyles:
    struck: set[str] = field(default_factory=set)
    raised: set[str] = field(default_factory=set)
    lowered: set[str] = field(default_factory=set)
    headings: dict[str, Heading] = field(default_factory=dict)
    lists: dict[str, NumberedList] = field(default_factory=dict)
    colours: HangulColours = field(default_factory=HangulColours)  # HWPX has its own.
    outline: str = "1"  # The numbering of this section's outline.

    def marked(self, text: str, character_style: str) -> str:
        if character_style in self.raised:
            text = raised(text)
        elif character_style in self.lowered:
            text = lowered(text)
        return struck(text) if character_style in self.struck else text

    def describe(self, paragraph_style: str) -> tuple[str, bool]:
        """A paragraph's number, and whether it is a heading. Call once a paragraph, in order."""
        kind, numbering, depth = self.headings.get(paragraph_style, ("", "", 0))
        if kind not in ("NUMBER", "OUTLINE"):
            return "", False
        found = self.lists.get(self.outline if kind == "OUTLINE" else numbering)
        return found.next_label(depth) if found else "", kind == "OUTLINE"


def level(template: str, depth: int, numerals: str, start: int) -> Level:
    """^n stands for the numbers of every level so far, and ^N for those with a last dot."""
    path = ".".join(f"%{number}" for number in range(1, min(depth + 2, 10)))
    template = re.sub(r"\^(\d)", r"%\1", template).replace("^n", path).replace("^N", f"{path}.")
    return Level(template, _NUMERALS.get(numerals.upper().replace("_", ""), ""), start or 1)


def is_line(shape: str) -> bool:
    """Hangul draws no line for the 3D shapes, which some versions store in place of none."""
    return shape.upper() != "NONE" and "3D" not in shape.upper()
