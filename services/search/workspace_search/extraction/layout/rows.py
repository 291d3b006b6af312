"""Decides which lines of a table are one row. Two lines that each have their own amounts never are."""

from dataclasses import dataclass
from itertools import pairwise

from .model import Phrase

_INTERLEAVED = 0.85  # Ems. Lines that are closer stand beside each other, as in a row whose cells are centred.
_LOOSEST_WRAP = 1.75  # Ems.
_SHORTEST_WRAPPED = 7  # Ems.
_TIGHTER = 0.88  # Of the distance between rows.


@dataclass
class TableLine:
    cells: dict[int, Phrase]
    ruled_above: bool = False

    @property
    def first(self) -> Phrase:
        return next(iter(self.cells.values()))

    @property
    def has_amounts(self) -> bool:
        return any(column > 0 and phrase.is_value for column, phrase in self.cells.items())

    @property
    def is_whole(self) -> bool:
        return len(self.cells) > 1 and (0 in self.cells or self.has_amounts)


# The lines of each cell, by column.
Row = dict[int, list[Phrase]]


def rows_of(lines: list[TableLine]) -> list[Row]:
    steps = [lower.first.baseline - upper.first.baseline for upper, lower in pairwise(lines)]
    shape = _Shape(lines, steps)
    groups = [[line] for line in lines]
    for index in sorted(range(len(steps)), key=lambda index: round(steps[index])):
        upper, lower = groups[index], groups[index + 1]
        if not lower[0].ruled_above and not clash(upper, lower) and shape.continues(upper, lower, steps[index]):
            whole = upper + lower
            groups[index - len(upper) + 1 : index + len(lower) + 1] = [whole] * len(whole)
    return [as_row(group) for line, group in zip(lines, groups, strict=True) if line is group[0]]


def as_row(lines: list[TableLine]) -> Row:
    row: Row = {}
    for line in lines:
        for column, phrase in line.cells.items():
            row.setdefault(column, []).append(phrase)
    return row


def clash(upper: list[TableLine], lower: list[TableLine]) -> bool:
    """Whether one row of them would put an amount in a cell with something else, or under another's label."""
    above, below = as_row(upper), as_row(lower)
    for column in above.keys() & below.keys():
        values = [all(phrase.is_value for phrase in side[column]) for side in (above, below)]
        if all(values) or (column > 0 and any(values)):
            return True
    return all(any(line.has_amounts and 0 in line.cells for line in side) for side in (upper, lower))


class _Shape:
    """How the rows of one table are spaced and filled."""

    def __init__(self, lines: list[TableLine], steps: list[float]) -> None:
        between_rows = sorted(
            step
            for step, (upper, lower) in zip(steps, pairwise(lines), strict=True)
            if step > _INTERLEAVED * lower.first.size
            and (lower.ruled_above or (upper.has_amounts and lower.has_amounts and lower.is_whole))
        )
        self._row_step = between_rows[len(between_rows) // 3] if between_rows else max(steps, default=0)
        whole = as_row([line for line in lines if line.is_whole])
        self._widest = {column: max(phrase.width for phrase in phrases) for column, phrases in whole.items()}
        labels = [line.cells[0].text for line in lines if 0 in line.cells]
        self._capitalised = sum(label[0].isupper() for label in labels) >= len(labels) / 2
        self._first_amounts = next((line.first.baseline for line in lines if line.has_amounts), None)

    def continues(self, upper: list[TableLine], lower: list[TableLine], step: float) -> bool:
        last, first = upper[-1], lower[0]
        size = max(last.first.size, first.first.size)
        if step < _INTERLEAVED * size and not last.cells.keys() & first.cells.keys():
            return True
        if step > _LOOSEST_WRAP * size:
            return False
        tight = step < _TIGHTER * self._row_step
        has_amounts = [any(line.has_amounts for line in side) for side in (upper, lower)]
        if self._first_amounts is not None and first.first.baseline < self._first_amounts and not any(has_amounts):
            return self._heading_continues(upper, first, tight)
        if 0 in first.cells and 0 in as_row(upper):
            return self._label_continues(
                as_row(upper)[0][-1], first, tight and (any(has_amounts) or not first.is_whole)
            )
        if any(line.is_whole for line in lower):
            return tight and not any(line.is_whole for line in upper)
        above = as_row(upper)
        wrapped = all(
            column in above
            and above[column][-1].width > _SHORTEST_WRAPPED * size
            and self._had_no_room(above[column][-1], rest, column)
            for column, rest in first.cells.items()
        )
        return tight or (wrapped and step < 1.1 * self._row_step)

    @staticmethod
    def _heading_continues(upper: list[TableLine], first: TableLine, tight: bool) -> bool:
        """The headings of columns are often broken over lines. Pairs of label and text above them are not."""
        above = as_row(upper)
        if len(above | as_row([first])) < 3 or any(p.text.endswith(":") for p in first.cells.values()):
            return False
        if not all(_is_aligned(above[column][-1], first.cells[column]) for column in above.keys() & first.cells.keys()):
            return False  # The upper one stands over several columns.
        if list(first.cells) == [0]:
            return tight and 0 in above and first.first.text[0].islower()
        both_labelled = 0 in above and 0 in first.cells
        return tight if both_labelled else above.keys() <= first.cells.keys() or first.cells.keys() <= above.keys()

    def _label_continues(self, label: Phrase, first: TableLine, tight: bool) -> bool:
        rest = first.cells[0]
        had_no_room = self._had_no_room(label, rest, 0)
        runs_on = self._capitalised and (rest.text[0].islower() or rest.text[0] == "(") and label.text[-1] != ":"
        return (had_no_room and (tight or runs_on)) or (tight and runs_on)

    def _had_no_room(self, line: Phrase, rest: Phrase, column: int) -> bool:
        next_word = rest.width * len(rest.text.split(" ")[0]) / len(rest.text)
        return line.width + line.size + next_word > self._widest.get(column, 0)


def _is_aligned(upper: Phrase, lower: Phrase) -> bool:
    shifts = (upper.left - lower.left, upper.right - lower.right, upper.middle[0] - lower.middle[0])
    return min(map(abs, shifts)) < lower.size
