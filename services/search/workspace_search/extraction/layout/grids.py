"""Tables whose cells are drawn."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from .columns import in_one_cell
from .lines import lines_of
from .model import Box, Line, Phrase, Rule, Rules, Span, Table, place_of
from .rows import Row, TableLine, as_row, rows_of
from .rules import TOLERANCE, between, crosses
from .wrapping import cell_text

_NARROWEST = 4  # Points, for a row or a column.
_NARROWEST_EMPTY = 24
_MOST_CELLS = 20_000


class Grid(NamedTuple):
    xs: list[float]
    ys: list[float]

    @property
    def box(self) -> Box:
        return Box(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])

    def square_at(self, x: float, y: float) -> tuple[int, int]:
        """The nearest row and column."""
        return bisect_right(self.ys, y, 1, len(self.ys) - 1) - 1, bisect_right(self.xs, x, 1, len(self.xs) - 1) - 1


def with_grids_read(phrases: list[Phrase], rules: Rules) -> list[Phrase]:
    """The page's phrases, with a place for each drawn table instead of those inside it."""
    for grid in sorted(_grids(rules), key=lambda grid: grid.box.width * grid.box.height):
        box = grid.box
        inside = [phrase for phrase in phrases if box.holds(*phrase.middle)]
        if len(inside) < 3:
            continue
        cells = _contents(grid, inside, rules)
        for part in _parts(grid, cells):
            if table := _table(grid, part):
                taken = {phrase for content in part.values() for phrase in content}
                top = grid.ys[min(span.top for span in part)]
                place = place_of(table, box._replace(top=top))
                place.order = min(phrase.order for phrase in taken)
                phrases = [*(phrase for phrase in phrases if phrase not in taken), place]
    return phrases


def _grids(rules: Rules) -> Iterator[Grid]:
    """Each set of rules that touch each other."""
    nets: list[tuple[set[Rule], list[Rule]]] = []
    for upright in rules.vertical:
        near = between(rules.horizontal, upright.start - TOLERANCE, upright.end + TOLERANCE)
        across = {rule for rule in near if rule.start - TOLERANCE <= upright.at <= rule.end + TOLERANCE}
        uprights = [upright]
        for net in [net for net in nets if not across.isdisjoint(net[0])]:
            nets.remove(net)
            across, uprights = across | net[0], uprights + net[1]
        if across:
            nets.append((across, uprights))
    for across, uprights in nets:
        grid = Grid(_borders(uprights, list(across)), _borders(list(across), uprights))
        if len(grid.xs) > 2 and len(grid.ys) > 2 and len(grid.xs) * len(grid.ys) < _MOST_CELLS:
            yield grid


def _borders(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """A table with open sides ends where its other rules do."""
    ends = [min(rule.start for rule in crossing), max(rule.end for rule in crossing)]
    borders: list[float] = []
    for at in sorted([rule.at for rule in rules] + ends):
        if not borders or at - borders[-1] > _NARROWEST:
            borders.append(at)
    return borders


def _contents(grid: Grid, phrases: list[Phrase], rules: Rules) -> dict[Span, list[Phrase]]:
    squares = {phrase: grid.square_at(*phrase.middle) for phrase in phrases}
    spans = {}
    for row, column in set(squares.values()):
        top, bottom = _reach(grid.ys, row, rules.horizontal, (grid.xs[column] + grid.xs[column + 1]) / 2)
        left, right = _reach(grid.xs, column, rules.vertical, (grid.ys[row] + grid.ys[row + 1]) / 2)
        spans[row, column] = Span(top, left, bottom, right)
    drawn: dict[Span, list[Phrase]] = {}
    for phrase, square in squares.items():
        drawn.setdefault(spans[square], []).append(phrase)
    baselines = [phrase.baseline for span, content in drawn.items() if span.top == span.bottom for phrase in content]
    cells: dict[Span, list[Phrase]] = {}
    by_corner: dict[tuple[int, int], Span] = {}
    # A rule that is left out does not always merge two cells.
    for span, content in drawn.items():
        by_row = span.bottom > span.top and _has_a_line_in_each_row(content, squares, baselines)
        by_column = span.right > span.left and span.top > 0 and _has_amounts_in_columns(content, grid)
        for phrase in content:
            row, column = squares[phrase]
            own = span._replace(top=row, bottom=row) if by_row else span
            column = column if phrase.is_value else grid.square_at(phrase.left + 1, 0)[1]
            own = own._replace(left=column, right=column) if by_column else own
            # A cell that is no rectangle has more than one span.
            cells.setdefault(by_corner.setdefault((own.top, own.left), own), []).append(phrase)
    return cells


def _has_a_line_in_each_row(
    content: list[Phrase], squares: dict[Phrase, tuple[int, int]], baselines: list[float]
) -> bool:
    rows = {squares[phrase][0] for phrase in content}
    level = sum(any(abs(phrase.baseline - other) < 0.2 * phrase.size for other in baselines) for phrase in content)
    return len(rows) > 1 and level >= 0.8 * len(content)


def _has_amounts_in_columns(content: list[Phrase], grid: Grid) -> bool:
    amounts = [phrase for phrase in content if phrase.is_value]
    is_one_line = max(p.baseline for p in content) - min(p.baseline for p in content) < content[0].size / 2
    fit = all(grid.square_at(phrase.left, 0) == grid.square_at(phrase.right, 0) for phrase in amounts)
    return bool(amounts) and is_one_line and fit


def _reach(borders: list[float], index: int, rules: list[Rule], point: float) -> tuple[int, int]:
    """How far a cell goes on both sides before a rule stops it."""

    def is_drawn(border: float) -> bool:
        return crosses(rules, border - 0.1, border + _NARROWEST + 0.1, point)

    first = last = index
    while first > 0 and not is_drawn(borders[first]):
        first -= 1
    while last < len(borders) - 2 and not is_drawn(borders[last + 1]):
        last += 1
    return first, last


def _parts(grid: Grid, cells: dict[Span, list[Phrase]]) -> Iterator[dict[Span, list[Phrase]]]:
    """A frame may hold several tables, and text between them. That text is left to the page."""
    part: dict[Span, list[Phrase]] = {}
    for span, content in sorted(cells.items()):
        is_full_width = span.right - span.left == len(grid.xs) - 2
        if is_full_width and (len(content) > 2 or not part or any(p.is_value or p.block for p in content)):
            yield part
            part = {}
        else:
            part[span] = content
    yield part


def _table(grid: Grid, contents: dict[Span, list[Phrase]]) -> Table | None:
    if any(phrase.block for content in contents.values() for phrase in content):
        return None
    cells = {span: lines_of(content, []) for span, content in contents.items()}
    if not _is_table(cells):
        return None
    lefts = sorted({span.left for span in cells} | _empty_columns(grid, cells))
    tops = sorted({span.top for span in cells})
    rows: list[list[str]] = []
    first_rows = {}
    for top in tops:
        first_rows[top] = len(rows)
        band = {lefts.index(span.left): span for span in cells if span.top == top}
        for row in _band_rows({column: cells[span] for column, span in band.items()}, is_first=not rows):
            texts = {column: cell_text(lines, _room(grid, band[column], lines)) for column, lines in row.items()}
            rows.append([texts.get(column, "") for column in range(len(lefts))])
    ends = dict(zip(tops, [*list(first_rows.values())[1:], len(rows)], strict=True))
    spans = []
    for span in cells:
        last_top, right = tops[bisect_right(tops, span.bottom) - 1], bisect_right(lefts, span.right) - 1
        merged = Span(first_rows[span.top], lefts.index(span.left), ends[last_top] - 1, right)
        if ends[span.top] - merged.top == 1 and (last_top > span.top or right > merged.left):
            spans.append(merged)
    return Table(rows, tuple(spans))


def _empty_columns(grid: Grid, spans: Iterable[Span]) -> set[int]:
    """A page that continues a table has no headings to keep such a column open."""
    used = {column for span in spans for column in range(span.left, span.right + 1)}
    wide = {column for column, (left, right) in enumerate(pairwise(grid.xs)) if right - left > _NARROWEST_EMPTY}
    return {column for column in wide - used if column > min(used)}


def _is_table(cells: dict[Span, list[Line]]) -> bool:
    """Not a chart, nor a table with more columns or rows than its rules show."""
    if len({span.top for span in cells}) < 2 or len({span.left for span in cells}) < 2:
        return False
    lines = [line for content in cells.values() for line in content]
    divided = sum(len(line) > 1 and any(phrase.is_value for phrase in line[1:]) for line in lines)
    amounts_side_by_side = sum(any(a.is_value and b.is_value for a, b in pairwise(line)) for line in lines)
    piled_up = any(
        span.bottom > span.top and sum(line[-1].is_value for line in content) > 2 for span, content in cells.items()
    )
    return divided < 0.2 * len(lines) and amounts_side_by_side < max(2, 0.05 * len(lines)) and not piled_up


def _band_rows(cells: dict[int, list[Line]], *, is_first: bool) -> list[Row]:
    """What stands between two horizontal rules: one row, or several where only the columns are ruled."""
    column_of = {in_one_cell(line): column for column, content in cells.items() for line in content}
    if len(column_of) == len(cells):
        return [{column: [phrase] for phrase, column in column_of.items()}]
    lines: list[TableLine] = []
    for phrase in sorted(column_of, key=lambda phrase: phrase.baseline):
        column = column_of[phrase]
        if not lines or column in lines[-1].cells or phrase.baseline - lines[-1].first.baseline > 0.4 * phrase.size:
            lines.append(TableLine({}))
        lines[-1].cells[column] = phrase
    records = [line for line in lines if line.has_amounts and len(line.cells) > 1]
    if is_first and not any(sum(phrase.is_value for phrase in cell) > 1 for cell in as_row(records).values()):
        return [as_row(lines)]  # Headings, with a year here and a unit there.
    return rows_of(lines) if len(records) > 1 else [as_row(lines)]


def _room(grid: Grid, span: Span, lines: list[Phrase]) -> float:
    left, right = grid.xs[span.left], grid.xs[span.right + 1]
    padding = min(min(phrase.left for phrase in lines) - left, 0.6 * lines[0].size)
    return right - left - 2 * padding
