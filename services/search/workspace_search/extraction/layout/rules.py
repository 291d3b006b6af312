"""Questions about the lines drawn on a page."""

from bisect import bisect_left
from collections.abc import Iterable

from .model import Phrase, Rule

TOLERANCE = 2.0  # Points. Lines that are closer are one line, and ends that are closer meet.


def merged(rules: Iterable[Rule]) -> list[Rule]:
    """Joins the pieces in which a table's borders are drawn, and makes one line of a double one."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if levels and rule.at - levels[-1][0].at <= TOLERANCE:
            levels[-1].append(rule)
        else:
            levels.append([rule])
    whole = []
    for level in levels:
        at = (level[0].at + level[-1].at) / 2
        (start, end), *rest = sorted((rule.start, rule.end) for rule in level)
        for next_start, next_end in rest:
            if next_start > end + TOLERANCE:
                whole.append(Rule(at, start, end))
                start = next_start
            end = max(end, next_end)
        whole.append(Rule(at, start, end))
    return whole


def between(rules: list[Rule], low: float, high: float) -> list[Rule]:
    return rules[bisect_left(rules, (low,)) : bisect_left(rules, (high,))]


def crosses(rules: list[Rule], low: float, high: float, point: float) -> bool:
    """Whether a rule that lies between `low` and `high` passes this point of its length."""
    return any(rule.start <= point <= rule.end for rule in between(rules, low, high))


def divides(vertical: list[Rule], first: Phrase, second: Phrase) -> bool:
    return bool(vertical) and crosses(vertical, first.right - 1, second.left + 1, first.middle[1])
