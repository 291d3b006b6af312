"""Finds the strip of paper between two columns of a page, which the one between two columns of a table resembles."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from .model import Line, Phrase, Rule, pitch
from .rules import crosses

_WIDTH = 0.7  # Ems.
_BLANK_BAND = 4  # Ems across both columns, below which other columns begin.
_FEWEST_LINES = 3
_MOST_EDGES = 40
_SENTENCE_BREAK = re.compile(r"[a-z)]{2}[.,;?!] [A-Za-z]|[다요][.?] |[가-힣][며고], |[。、，]")
_PARTICLE = re.compile(r"[가-힣][은는을를] ")


class Gutter(NamedTuple):
    """It runs down from line `start` to before line `end`."""

    x: float
    start: int
    end: int


def find_gutter(lines: list[Line], horizontal: list[Rule]) -> Gutter | None:
    """The tallest one."""
    margin = min(line[0].left for line in lines)
    starts = [phrase for line in lines for phrase in line if phrase.left > margin + 5 * phrase.size]
    edges = Counter(round(phrase.left) for phrase in starts if not phrase.is_value)
    if not edges:
        return None
    width = _WIDTH * median(phrase.size for phrase in starts if not phrase.block) if any(p.text for p in starts) else 7
    strips = [
        strip for edge, _ in edges.most_common(_MOST_EDGES) for strip in _strips(lines, edge - 1.5, width, horizontal)
    ]
    tried = set()
    for gutter in sorted(strips, key=lambda strip: (strip.start - strip.end, strip.x)):
        left, right = sides(lines[gutter.start : gutter.end], gutter.x)
        division = gutter.start, gutter.end, sum(map(len, left))
        if division not in tried and _are_columns(left, right):
            return gutter
        tried.add(division)
    return None


def sides(lines: list[Line], x: float) -> tuple[list[Line], list[Line]]:
    cuts = [(line, sum(phrase.left < x for phrase in line)) for line in lines]
    return [line[:cut] for line, cut in cuts if cut], [line[cut:] for line, cut in cuts if cut < len(line)]


def _strips(lines: list[Line], x: float, width: float, horizontal: list[Rule]) -> Iterator[Gutter]:
    start = 0
    for index, line in enumerate([*lines, []]):
        blocked = not line or _blocks(line, x - width + 1.5, x)
        if blocked or (index > start and _is_new_band(lines[index - 1], line, x - width / 2, horizontal)):
            if index - start >= _FEWEST_LINES:
                yield Gutter(x, start, index)
            start = index + blocked


def _blocks(line: Line, left: float, right: float) -> bool:
    """Text in the strip does, and so does an amount beyond it that was drawn straight after its label."""
    for index, phrase in enumerate(line):
        if phrase.right > left:
            follows = index > 0 and 0 < phrase.order - line[index - 1].order <= 2
            return phrase.left < right or (follows and phrase.is_value)
    return False


def _is_new_band(upper: Line, lower: Line, x: float, horizontal: list[Rule]) -> bool:
    if upper[0].block or lower[0].block:
        return False
    return pitch(upper, lower) > _BLANK_BAND or crosses(horizontal, upper[0].baseline, lower[0].baseline, x)


def _are_columns(left: list[Line], right: list[Line]) -> bool:
    left, right = ([line for line in side if line[0].text] or side for side in (left, right))
    if not left or not right or left[0][0].baseline > right[-1][0].baseline + 1:
        return False
    near_left, near_right = [line[-1] for line in left], [line[0] for line in right]
    prose = _is_prose(near_left), _is_prose(near_right)
    if all(prose) and not _has_amounts(left) and not _has_amounts(right):
        return True
    wordy = _is_wordy(near_left) and _is_wordy(near_right) and not _has_amounts(left) and not _has_amounts(right)
    if not _drawn_apart(near_left, near_right):
        return wordy and _are_independent(near_left, near_right)
    if any(prose):
        other, running = (near_right, near_left) if prose[0] else (near_left, near_right)
        is_table = _has_amounts(right if prose[0] else left) and _has_labels(right if prose[0] else left)
        return is_table or _is_wordy(other) or _aligned_share(other, running) < 0.7
    if _has_amounts(left) or _has_amounts(right):
        return _has_labels(left) and _has_labels(right) and _are_independent(near_left, near_right)
    return wordy and min(len(left), len(right)) >= _FEWEST_LINES


def _is_prose(phrases: list[Phrase]) -> bool:
    """Lines that fill their column, and whose sentences run on from one to the next."""
    widest = sorted(phrase.width for phrase in phrases)[-1 - len(phrases) // 10]
    full = [phrase for phrase in phrases if phrase.width > max(0.75 * widest, 8 * phrase.size)]
    if len(full) < max(_FEWEST_LINES - 1, 0.4 * len(phrases)) or len(phrases) < _FEWEST_LINES:
        return False
    running_on = sum(phrase.text[:1].islower() and " " in phrase.text for phrase in full)
    breaking = sum(bool(_SENTENCE_BREAK.search(phrase.text) or _PARTICLE.search(phrase.text)) for phrase in full)
    return max(running_on, breaking) >= 0.35 * len(full)


def _is_wordy(phrases: list[Phrase]) -> bool:
    return sum(phrase.text.count(" ") >= 3 or phrase.width > 14 * phrase.size for phrase in phrases) >= 0.4 * len(
        phrases
    )


def _has_amounts(side: list[Line]) -> bool:
    return sum(any(phrase.is_value for phrase in line) for line in side) > 0.4 * len(side)


def _has_labels(side: list[Line]) -> bool:
    return sum(not line[0].is_value for line in side) > 0.5 * len(side)


def _drawn_apart(left: list[Phrase], right: list[Phrase]) -> bool:
    """Columns are drawn one after the other, and most tables row by row."""
    drawn = sorted([(phrase.order, 0) for phrase in left] + [(phrase.order, 1) for phrase in right])
    changes = sum(first[1] != second[1] for first, second in pairwise(drawn))
    return changes <= min(1 + len(drawn) // 12, 5)


def _are_independent(left: list[Phrase], right: list[Phrase]) -> bool:
    return (
        min(len(left), len(right)) >= _FEWEST_LINES
        and max(_aligned_share(left, right), _aligned_share(right, left)) < 0.5
    )


def _aligned_share(phrases: list[Phrase], others: list[Phrase]) -> float:
    baselines = sorted(other.baseline for other in others)
    aligned = sum(
        bisect_left(baselines, phrase.baseline - 0.12 * phrase.size)
        < bisect_left(baselines, phrase.baseline + 0.12 * phrase.size)
        for phrase in phrases
    )
    return aligned / len(phrases)
