"""The columns of a table that has no grid, from how its phrases stand under each other."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from .lines import as_one
from .model import Column, Line, Phrase

_SAMPLE_LINES = 300


def columns_of(lines: list[Line]) -> list[Column]:
    rows = [line for line in lines if len(line) > 1 or line[0].is_value][:_SAMPLE_LINES]
    return _with_headings_placed(_divide(rows), rows) if rows else []


def continued(lines: list[Line], earlier: Sequence[Column]) -> list[Column]:
    """Their columns, with those of the page before that are empty here, if they go on with its table."""
    own = columns_of(lines)
    under = [
        [index for index, above in enumerate(earlier) if above.left < each.right and each.left < above.right]
        for each in own
    ]
    matched = {indexes[0]: each for indexes, each in zip(under, own, strict=True) if len(indexes) == 1}
    has_headings = len(lines[0]) == len(own) and not any(phrase.is_value for phrase in lines[0])
    if len(matched) < len(own) or has_headings:
        return own
    return [matched.get(index, above) for index, above in enumerate(earlier)]


def cells_of(line: Line, columns: list[Column]) -> dict[int, Phrase]:
    groups: dict[int, Line] = {}
    for phrase in line:
        groups.setdefault(_column_of(phrase, columns), []).append(phrase)
    cells: dict[int, Phrase] = {}
    last = 0
    for column, group in groups.items():
        # The words after "Name:" belong to it, whatever column they start in.
        answers = last in cells and cells[last].text.endswith(":") and not group[0].is_value
        last = last + 1 if answers and column > last and not group[-1].text.endswith(":") else column
        cells[last] = in_one_cell(group)
    return cells


def in_one_cell(phrases: Line) -> Phrase:
    """Korean forms spread a short label over its cell: 합    계."""
    cell = as_one(phrases)
    syllables = cell.text.split(" ")
    if len(syllables) > 1 and all(len(each) == 1 and "가" <= each <= "힣" for each in syllables):
        return Phrase("".join(syllables), cell.left, cell.right, cell.baseline, cell.size, cell.order, True)
    return cell


def spans(phrase: Phrase, columns: list[Column]) -> bool:
    return sum(phrase.overlap(*column) > 0 for column in columns) > 1


def _column_of(phrase: Phrase, columns: list[Column]) -> int:
    index = bisect_left(columns, (phrase.left + 0.01,)) - 1
    if index >= 0 and phrase.right <= columns[index].right:
        return index
    overlaps = [phrase.overlap(*column) for column in columns]
    if not phrase.is_value:  # A heading over several columns belongs to the first.
        for index, (overlap, column) in enumerate(zip(overlaps, columns, strict=True)):
            if overlap > 0.3 * (column.right - column.left):
                return index
    return overlaps.index(max(overlaps))


def _divide(lines: list[Line]) -> list[Column]:
    columns = []
    for column in _covered([phrase for line in lines for phrase in line]):
        inside = [part for line in lines if (part := [p for p in line if column.left <= p.left <= column.right])]
        x = _hidden_border(inside)
        if x is None:
            columns.append(column)
        else:
            columns += _divide([part for line in inside if (part := [p for p in line if not p.left < x < p.right])])
    return columns


def _covered(phrases: list[Phrase]) -> list[Column]:
    columns: list[Column] = []
    for left, right in sorted((phrase.left, phrase.right) for phrase in phrases):
        if columns and left < columns[-1].right - 0.5:
            columns[-1] = Column(columns[-1].left, max(right, columns[-1].right))
        else:
            columns.append(Column(left, right))
    return columns


def _hidden_border(lines: list[Line]) -> float | None:
    """A border between columns that a few wide headings or labels run across."""
    pairs = [pair for line in lines for pair in pairwise(line) if pair[0].right < pair[1].left]
    if not pairs:
        return None
    phrases = [phrase for line in lines for phrase in line]
    # Words may run across a border, and amounts hardly ever do.
    weighted = phrases + 2 * [phrase for phrase in phrases if phrase.is_value]
    lefts, rights = sorted(p.left for p in weighted), sorted(p.right for p in weighted)
    places = {x for first, second in pairs for x in (first.right + 0.1, second.left - 0.1)}
    places |= {x + 0.1 for x in rights if any(first.right < x < second.left - 0.1 for first, second in pairs[:8])}

    def merit(x: float) -> int:
        before, after = bisect_right(rights, x), len(lefts) - bisect_left(lefts, x)
        crossing = len(lefts) - before - after
        return min(before, after) - crossing if crossing else -1

    best = max(sorted(places), key=merit)
    return best if merit(best) >= 0 else None


def _with_headings_placed(columns: list[Column], lines: list[Line]) -> list[Column]:
    """A heading at the left of its column and amounts at the right are one column, though they do not overlap."""
    first_row = next((index for index, line in enumerate(lines) if any(p.is_value for p in line[1:])), 0) or 1
    if len(lines) <= first_row or len(lines[0]) < 2:
        return columns
    head = {_column_of(phrase, columns) for line in lines[:first_row] for phrase in line}
    body = {_column_of(phrase, columns) for line in lines[first_row:] for phrase in line}
    unheaded, joined = body - head, dict(enumerate(columns))
    for index in sorted(head - body):
        if beside := unheaded & {index - 1, index + 1}:
            other = min(beside)
            unheaded.remove(other)
            joined[other] = Column(columns[min(index, other)].left, columns[max(index, other)].right)
            del joined[index]
    return list(joined.values())
