"""Finds the tables in a grid of cells, and the header of each below its title."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median_high

from workspace_search.extraction.elements import Row
from workspace_search.tables.cells import filled, is_label, is_row_of_units, is_value, repeats, shape
from workspace_search.tables.totals import is_total_label

_SAMPLE_ROWS = 60
# The most rows of titles and of lines such as "Date | 2026-03-05" above a table.
_PREAMBLE_ROWS = 8
_HEADER_ROWS = 3
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-./]\d\d?){0,2}")
_REMARK = re.compile(r"[:：]|^\((?:단위|unit)", re.IGNORECASE)


@dataclass
class Block:
    """All rows have the same width."""

    titles: list[Row]
    header: list[Row]
    body: list[Row]
    # A row below the header that gives each column's unit.
    units: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        """A heading above several columns is part of each one's name."""
        levels = [list(row.cells) for row in self.header]
        for upper, lower in reversed(list(pairwise(levels))):
            for column in range(1, len(upper)):
                if not upper[column] and lower[column] and lower[column - 1] not in ("", upper[column - 1]):
                    upper[column] = upper[column - 1]
        names = [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]
        return names or [""] * len(self.body[0].cells)


def blocks(rows: list[Row]) -> list[Block]:
    found = [_with_header(rows[start:end]) for start, end in pairwise([0, *_starts(rows), len(rows)])]
    if len(found) > 1 and not found[0].header and len(found[0].body) <= _PREAMBLE_ROWS:
        preamble = found.pop(0)
        found[0].titles[:0] = preamble.body
    return found


def _has_values(row: Row) -> bool:
    """Years or days that count up across a row are headings."""
    short = [int(cell) for cell in row.cells if cell.isdecimal() and len(cell) <= 4]
    is_series = len(short) > 1 and (1900 < short[0] < 2100 or (short[0] == 1 and len(short) >= 6))
    if is_series and {right - left for left, right in pairwise(short)} in ({1}, {-1}):
        return sum(map(is_value, row.cells)) > len(short)
    return bool(short) or any(map(is_value, reversed(row.cells)))


def _starts(rows: list[Row]) -> Iterator[int]:
    """Where a further table begins, with its title."""
    start = last_start = 0
    for has_values, group in groupby(rows, lambda row: _has_values(row) and filled(row.cells) > 1):
        end = start + sum(1 for _ in group)
        if not has_values and start:
            heading = next((at for at in range(start, end) if _opens_a_table(rows, at, last_start, end)), None)
            if heading is not None:
                last_start = _start_of_title(rows, heading, start)
                yield last_start
        start = end


def _start_of_title(rows: list[Row], heading: int, earliest: int) -> int:
    """The nearest run of lines above a header is its title. Any before that are notes of the table above."""
    start = heading
    while start > earliest and (start == heading or not _follows_a_gap(rows, start)):
        start -= 1
    return start


def _opens_a_table(rows: list[Row], at: int, table_start: int, values_at: int) -> bool:
    cells, above = rows[at].cells, rows[at - 1].cells
    if filled(cells) < 2 or at + 1 == len(rows) or (values_at - at > _PREAMBLE_ROWS and values_at < len(rows)):
        return False
    known = rows[table_start : min(at - 1, table_start + _SAMPLE_ROWS)]
    if any(repeats(cells, row.cells) for row in known):
        # The same header again, unless a line above it names another period or subject.
        is_headed = filled(above) > 1 and not _has_values(rows[at - 1]) and _follows_a_gap(rows, at - 1)
        return is_headed and not any(repeats(above, row.cells) for row in known)
    ends_preamble = at - table_start <= _PREAMBLE_ROWS and filled(cells) > filled(above)
    if not (_follows_a_gap(rows, at) or filled(above) == 1 or ends_preamble or any(map(is_total_label, above))):
        return False
    earlier = [row for row in rows[max(table_start, at - _SAMPLE_ROWS) : at] if _has_values(row)]
    later = [row for row in rows[values_at : values_at + _SAMPLE_ROWS] if _has_values(row)]
    if not (later or earlier) or _looks_like(rows[at], [*earlier, *later]):
        return False
    columns = [column for column, cell in enumerate((later or earlier)[0].cells) if is_value(cell)]
    return _heads(rows[at], columns) and (bool(later) or filled(rows[at + 1].cells) > 1)


def _follows_a_gap(rows: list[Row], at: int) -> bool:
    return rows[at].number > rows[at - 1].number + 1


def _heads(row: Row, value_columns: Sequence[int]) -> bool:
    """Whether it has words where the rows of data have values."""
    cells = [row.cells[column] for column in value_columns]
    return 2 * sum(is_label(cell) or (is_value(cell) and not _has_values(row)) for cell in cells) >= len(cells)


def _looks_like(row: Row, data: Sequence[Row]) -> bool:
    """A row of data can have words for all its values."""
    labels = [(at, shape(cell)) for at, cell in enumerate(row.cells) if is_label(cell) and not is_total_label(cell)]
    return any(shape(other.cells[at]) == form for other in data for at, form in labels)


def _with_header(rows: list[Row]) -> Block:
    last = _last_header_row(rows[:_SAMPLE_ROWS])
    if last is None or last + 1 == len(rows):
        return Block([], [], rows)
    first = last
    while first and last - first + 1 < _HEADER_ROWS and _is_upper_level(rows[first - 1], rows[first]):
        first -= 1
    block = Block(rows[:first], rows[first : last + 1], rows[last + 1 :])
    if len(block.body) > 1 and is_row_of_units(block.body[0].cells):
        block.units = block.body.pop(0).cells
    return block


def _last_header_row(rows: list[Row]) -> int | None:
    widths = [width for row in rows if (width := filled(row.cells)) > 1]
    width = median_high(widths) if widths else 1
    wide = [at for at, row in enumerate(rows) if 2 * filled(row.cells) > width]
    data = [at for at in wide if _has_values(rows[at])]
    if not data or 3 * len(data) < len(wide) - _HEADER_ROWS:
        return next((at for at in wide if filled(rows[at].cells) >= width), None)
    counts = Counter(column for at in data for column, cell in enumerate(rows[at].cells) if is_value(cell))
    columns = [column for column, count in counts.items() if 2 * count > len(data)] or list(counts)
    sample = [rows[at] for at in data]
    # Lines above the header can hold values too, but seldom in the table's own columns.
    first = next((at for at in data if all(not is_label(rows[at].cells[column]) for column in columns)), data[0])
    above = [at for at in range(first) if filled(rows[at].cells) >= min(2, width) and not _has_values(rows[at])]
    candidates = [at for at in above if _heads(rows[at], columns) and not is_row_of_units(rows[at].cells)]
    unlike_data = [at for at in candidates if not _looks_like(rows[at], sample)]
    if candidates:
        return (unlike_data or candidates[:1])[-1]
    if len(data) > 1 and _is_row_of_periods(sample[0], sample[1]):
        return data[0]
    return above[-1] if above and above[-1] in wide else None


def _is_row_of_periods(row: Row, below: Row) -> bool:
    pairs = [(cell, under) for cell, under in zip(row.cells, below.cells, strict=True) if is_value(cell)]
    is_period = all(_PERIOD.fullmatch(cell) and not _PERIOD.fullmatch(under) for cell, under in pairs)
    return is_period and (len(pairs) > 1 or abs(int(pairs[0][0][:4]) - 2030) < 20)


def _is_upper_level(upper: Row, lower: Row) -> bool:
    headings = [cell for cell in upper.cells if cell]
    if upper.number + 1 != lower.number or _has_values(upper) or any(map(_REMARK.search, headings)):
        return False
    if len(headings) == 1 and upper.cells[0]:
        return False
    pairs = list(zip(upper.cells, lower.cells, strict=True))
    own = [below for _, below in pairs if below]
    return len(set(own)) < len(own) or any(above and below in ("", above) for above, below in pairs)
