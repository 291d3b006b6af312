"""Finds the rows that name a table's columns, below any title."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .marks import is_amount

_TITLE_ROWS = 12
_SAMPLE_ROWS = 30
_HEADING_CHARACTERS = 25
_DATE = re.compile(r"\d{2,4}[-./] ?\d{1,4}[-./] ?\d")
_PERIOD = re.compile(r"(?:FY ?)?(?:19|20)\d\d(?:년도?|[-./]\d\d?)?|\d\d?(?:월|분기|차|Q)|Q[1-4].*")


class Part(NamedTuple):
    """Lines of a table: the header is `start` to `body`, and what it names is `body` to `end`."""

    start: int
    body: int
    end: int


def parts(lines: list[str]) -> Iterator[Part]:
    """One sheet can hold several tables, each under its own title and header."""
    start = _first_header(lines)
    if start is None:
        return
    body = _body(lines, start)
    for index in range(body + 1, len(lines) - 1):
        if index > body and _opens_another(lines, index, lines[start]):
            yield Part(start, body, index)
            start, body = index, _body(lines, index)
    yield Part(start, body, len(lines))


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")]


def _filled(line: str) -> int:
    return sum(map(bool, _cells(line)))


def _has_amount(line: str) -> bool:
    """Or a date or a telephone number, as in a form whose labels stand beside their values."""
    return any(is_amount(cell) and not _PERIOD.fullmatch(cell) for cell in _cells(line)) or bool(_DATE.search(line))


def _first_header(lines: list[str]) -> int | None:
    width = max(map(_filled, lines[:_SAMPLE_ROWS]), default=0)
    for index, line in enumerate(lines[: min(_TITLE_ROWS, len(lines) - 1)]):
        if _filled(line) > max(1, width // 2):
            return None if _has_amount(line) else index - _is_grouping(lines, index)
    return None


def _is_grouping(lines: list[str], index: int) -> bool:
    """Whether the line above holds headings that each span several columns."""
    above = lines[index - 1] if index else ""
    return _filled(above) > 1 and "" in _cells(above)[1:] and not _has_amount(above)


def _body(lines: list[str], start: int) -> int:
    upper, rest = _cells(lines[start]), lines[start + 1 : start + 3]
    if len(rest) < 2 or _has_amount(rest[0]) or _filled(rest[0]) < 2 or not _has_amount(rest[1]):
        return start + 1
    return start + (2 if "" in upper[1:] or len(_cells(rest[0])) > len(upper) else 1)


def _opens_another(lines: list[str], index: int, header: str) -> bool:
    line, above = lines[index], lines[index - 1]
    if "|" in above and line.count("|") == above.count("|") == header.count("|"):
        return False
    if _has_amount(line) or _filled(line) < 2 or "" in _cells(line)[1:]:
        return False
    below = lines[index + 1]
    is_set_apart = _filled(above) == 1 or (_has_amount(above) and max(map(len, _cells(line))) <= _HEADING_CHARACTERS)
    return is_set_apart and line.count("|") == below.count("|") and _has_amount(below)
