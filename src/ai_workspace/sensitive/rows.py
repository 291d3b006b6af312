"""The cells of a line of text, in each way that tables are written."""

import re
from enum import Enum
from typing import NamedTuple


class Cell(NamedTuple):
    """Its text, without padding or enclosing quotes, and where that starts."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Row(NamedTuple):
    cells: list[Cell]
    start: int
    end: int


class Delimiter(Enum):
    """In the order in which a heading line is tried."""

    TAB = "\t"
    BAR = "|"
    SEMICOLON = ";"
    COMMA = ","
    GAP = "  "
    SPACE = " "
    NONE = ""


_QUOTED = r'"(?:[^"]|""){0,4000}+"'
_FIELDS = {
    Delimiter(mark): re.compile(rf"[ \[(]*+{_QUOTED}[ \])]*+(?={mark}|\r?\n|\r?\Z)|[^{mark}\n]*+") for mark in "\t;,"
}
_GAPS = {
    Delimiter.BAR: re.compile(r"(?<!\\)\|"),
    Delimiter.GAP: re.compile(r"(?<=\S) {2,}+"),
    Delimiter.SPACE: re.compile(r"(?<=\S) ++"),
}
# How extraction marks a hidden row, a hidden cell and struck text.
_MARKED = re.compile(
    r"(?:\[hidden row\] ?)?(?P<hidden>\[hidden: )?(?P<struck>~~)?(?P<value>.*)(?(struck)~~)(?(hidden)\])"
)
_BAR_ALONE = re.compile(r"(?<!\S)\|(?!\S)|(?<![^\n])\||\|(?=\r?$)")


def line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def read_row(text: str, start: int, limit: int, delimiter: Delimiter, width: int | None = None) -> Row:
    """`limit` is how far a quoted field may reach, and `width` the number of cells that is expected."""
    if delimiter in _FIELDS:
        return _fields(text, start, limit, _FIELDS[delimiter])
    end = line_end(text, start)
    gaps = list(_GAPS[delimiter].finditer(text, start, end)) if delimiter in _GAPS else []
    if delimiter is Delimiter.BAR and len(gaps) + 1 != width and text.find(" | ", start, end) >= 0:
        # A bar with no space beside it is then part of a value.
        gaps = list(_BAR_ALONE.finditer(text, start, end))
    starts, ends = [start, *(gap.end() for gap in gaps)], [*(gap.start() for gap in gaps), end]
    return Row([_cell(text, *span) for span in zip(starts, ends, strict=True)], start, end)


def _fields(text: str, start: int, limit: int, pattern: re.Pattern[str]) -> Row:
    """A quoted field can hold the delimiter, and line breaks."""
    cells, end = [], start - 1
    while field := pattern.match(text, end + 1, limit):
        cells.append(_cell(text, *field.span()))
        end = field.end()
        if text[end : end + 1] in ("", "\r", "\n"):
            break
    return Row(cells, start, line_end(text, end))


def _cell(text: str, start: int, end: int) -> Cell:
    padded = text[start:end]
    value = padded.strip()
    if value.startswith(("[hidden", "~~")) and (marked := _MARKED.fullmatch(value)):
        value = marked["value"]
    if (inner := value.strip("[]()"))[:1] in ('"', "'", "`") and inner[1:].endswith(inner[0]):
        value = inner[1:-1]
    return Cell(value, start + padded.rfind(value))
