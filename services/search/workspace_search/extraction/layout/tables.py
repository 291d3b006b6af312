"""Finds the tables among a column's lines by their spacing, whatever rules they have."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from .columns import cells_of, columns_of, spans
from .model import Column, Line, Phrase, Rules, Table, pitch
from .rows import TableLine, rows_of
from .rules import between, divides
from .wrapping import LIST_MARK, cell_text

# In ems.
_PLAINLY_APART = 2.5
_ALIGNED = 0.15
_NEXT_LINE = 1.75
_FAR = 5

_MOST_LINES_BETWEEN = 6
_LINES_COMPARED = 20


def find_tables(lines: list[Line], rules: Rules) -> Iterator[range]:
    """The lines of each table."""
    tabular = [index for index in range(len(lines)) if _is_tabular(lines, index, rules)]
    groups: list[range] = []
    for run in _runs(lines, tabular):
        if groups and _belong_together(lines, groups[-1], run):
            groups[-1] = range(groups[-1].start, run.stop)
        else:
            groups.append(run)
    done = 0
    for group, following in zip(groups, [*(group.start for group in groups[1:]), len(lines)], strict=False):
        whole = _with_loose_ends(lines, group, range(done, following))
        done = whole.stop
        yield whole


def read_table(lines: list[Line], rules: Rules, columns: list[Column]) -> Table:
    table_lines = [TableLine(cells_of(line, columns)) for line in lines]
    left, right = columns[0].left, columns[-1].right
    for upper, lower in pairwise(table_lines):
        low, high = upper.first.baseline, lower.first.middle[1]
        found = between(rules.horizontal, low, high) + between(rules.shades, low, high)
        lower.ruled_above = any(min(rule.end, right) - max(rule.start, left) > 0.6 * (right - left) for rule in found)
    rows = rows_of(table_lines)
    return Table([[cell_text(row.get(column, [])) for column in range(len(columns))] for row in rows], columns=columns)


def _is_tabular(lines: list[Line], index: int, rules: Rules) -> bool:
    """Not a justified line with wide spaces, nor an item of a list."""
    line = lines[index]
    if len(line) == 1:
        return False
    if len(line) == 2 and LIST_MARK.fullmatch(line[0].text) and not line[1].is_value:
        return False
    if line[-1].is_value or any(divides(rules.vertical, *pair) for pair in pairwise(line)):
        return True
    if any(second.left - first.right > _PLAINLY_APART * first.size for first, second in pairwise(line)):
        return True
    near = [other for other in lines[max(0, index - 2) : index + 3] if other is not line and len(other) > 1]
    return any(_lines_up(line, other) for other in near)


def _lines_up(line: Line, other: Line) -> bool:
    def is_under(phrase: Phrase, each: Phrase) -> bool:
        if each.is_value:
            return phrase.overlap(each.left, each.right) > 0 and len(line) > 2
        return abs(phrase.left - each.left) < _ALIGNED * phrase.size

    return sum(any(is_under(phrase, each) for each in other[1:]) for phrase in line[1:]) > 0.6 * (len(line) - 1)


def _runs(lines: list[Line], tabular: list[int]) -> Iterator[range]:
    """Stretches with even spacing, and with nothing but short lines between the rows."""
    steps = [pitch(lines[index - 1], lines[index]) for before, index in pairwise(tabular) if index == before + 1]
    widest = max(1.45 * median(steps), 2) if steps else 2
    start = tabular[0] if tabular else 0
    for before, index in pairwise(tabular):
        others = lines[before + 1 : index]
        spread = any(pitch(*pair) > widest for pair in pairwise(lines[before : index + 1]))
        widens = (
            _is_heading(lines[index])
            and index - start > 2
            and all(len(line) < len(lines[index]) for line in lines[start:index])
        )
        if (
            spread
            or widens
            or len(others) > 3
            or any(_runs_across(line, lines[before], lines[index]) for line in others)
        ):
            yield range(start, before + 1)
            start = index
    if tabular:
        yield range(start, tabular[-1] + 1)


def _is_heading(line: Line) -> bool:
    return len(line) > 2 and not _has_values([line])


def _has_values(lines: list[Line]) -> bool:
    return any(phrase.is_value for line in lines for phrase in line)


def _runs_across(line: Line, *rows: Line) -> bool:
    left, right = line[0].left, line[-1].right
    return any(sum(phrase.overlap(left, right) > 0 for phrase in row) > 1 for row in rows)


def _belong_together(lines: list[Line], first: range, second: range) -> bool:
    """Sections of one table share its columns."""
    others = lines[first.stop : second.start]
    if len(others) > _MOST_LINES_BETWEEN:
        return False
    if any(pitch(*pair) > _FAR for pair in pairwise(lines[first.stop - 1 : second.start + 1])):
        return False
    upper = lines[first.start : first.stop][:_LINES_COMPARED]
    lower = lines[second.start : second.stop][:_LINES_COMPARED]
    if _is_heading(lower[0]) and _has_values(lower[-1:]) and (len(upper) > 2 or _has_values(upper)):
        return False
    above, below, both = columns_of(upper), columns_of(lower), columns_of(upper + lower)
    crossing = sum(spans(phrase, both) for line in upper + lower for phrase in line if phrase.is_value)
    prose = sum(spans(line[0], both) for line in others)
    return len(both) == max(len(above), len(below)) and not crossing and prose <= 1


def _with_loose_ends(lines: list[Line], table: range, free: range) -> range:
    """Adds the lines before and after that are the rest of a cell, or an amount alone in its column."""
    start, stop = table.start, table.stop
    columns = columns_of(lines[start:stop])

    def is_part(index: int, neighbour: int) -> bool:
        if index not in free or len(lines[index]) > 1 or spans(lines[index][0], columns):
            return False
        phrase, step = lines[index][0], abs(pitch(lines[index], lines[neighbour]))
        in_a_column = any(phrase.overlap(*column) > 0 for column in columns)
        return in_a_column and step < (_PLAINLY_APART if phrase.is_value else _NEXT_LINE)

    while table.start - start < 2 and is_part(start - 1, start):
        start -= 1
    while stop - table.stop < 3 and is_part(stop, stop - 1):
        stop += 1
    return range(start, stop)
