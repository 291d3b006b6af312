"""Finds the heading lines of tables in text, and the rows under them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ai_workspace.sensitive.cells import secrets_in
from ai_workspace.sensitive.headings import Holds, columns_of, is_companion
from ai_workspace.sensitive.rows import Cell, Delimiter, Row, line_end, read_row
from ai_workspace.sensitive.rule import Finding, before
from ai_workspace.sensitive.triggers import Triggers

_LONGEST_HEADING_LINE = 8000
_LONGEST_SPACED_LINE = 100
# Blank lines, a page's mark, its footer and its header can stand between two parts of one table.
_LINES_OF_A_BREAK = 12
# What only may be a table is given up after this many rows with no secret.
_PATIENCE = 5
_CODE = re.compile(r"[=;{}<>]|\w\(\w*$|^\w+\)|\w\.\w|[a-z]: ")
_BARE_HEADING = re.compile(r"[\w/]+(?: [\w/]+)?\r?")
_DRAWN = (Delimiter.TAB, Delimiter.BAR)
_PUNCTUATION = (Delimiter.COMMA, Delimiter.SEMICOLON)
_SPACED = (Delimiter.GAP, Delimiter.SPACE)


@dataclass(frozen=True)
class Table:
    heading: Row
    delimiter: Delimiter
    columns: dict[int, Holds]
    # False where the heading line may also be a row of a form, a list of words or a line of code.
    certain: bool

    @property
    def width(self) -> int:
        return len(self.heading.cells)

    def secrets(self, cells: list[Cell], *, certain: bool) -> Iterator[Finding]:
        surplus = len(cells) - self.width
        # A delimiter inside a value moves the cells after it. Between spaces, so does an empty cell.
        has_moved = surplus > 0 or (surplus < 0 and self.delimiter in _SPACED)
        for column, holds in self.columns.items():
            if column < len(cells):
                yield from secrets_in(cells, column, holds, certain=certain and len(cells) > 1)
            if has_moved and 0 < column + surplus < len(cells):
                yield from secrets_in(cells, column + surplus, holds, certain=False)

    def shows_a_secret(self, row: Row) -> bool:
        """One that looks the part, so that the row is no heading."""
        return any(self.secrets(row.cells, certain=False))

    def secrets_beside_headings(self) -> Iterator[Finding]:
        """In a form, or in a table that is turned on its side."""
        cells = self.heading.cells
        for column, holds in self.columns.items():
            for beside in range(column + 1, len(cells)):
                if beside in self.columns or not (found := list(secrets_in(cells, beside, holds, certain=False))):
                    break
                yield from found


def find_tables(text: str, hints: Triggers) -> dict[int, Table]:
    """By the start of their heading line, in order."""
    tables, end = {}, -1
    for _, position in hints.find(text):
        if position > end:
            start, end = text.rfind("\n", 0, position) + 1, line_end(text, position)
            if end - start <= _LONGEST_HEADING_LINE and (table := _headed_by(text, start, end)):
                tables[start] = table
    return tables


def rows_under(text: str, tables: dict[int, Table]) -> Iterator[tuple[Table, Row]]:
    """No line is read for two tables."""
    end = 0
    for start, table in tables.items():
        if start < end:
            continue
        end, misses = table.heading.end, 0
        while misses < _PATIENCE and (row := _next_row(text, end, table)):
            end, other = row.end, tables.get(row.start)
            if other and (other.certain or not table.certain) and not table.shows_a_secret(row):
                table, misses = other, 0
                continue
            yield table, row
            if not table.certain and table.delimiter not in _DRAWN:
                misses = 0 if table.shows_a_secret(row) else misses + 1


def _next_row(text: str, end: int, table: Table) -> Row | None:
    start = end + 1
    if start >= len(text):
        return None
    if not text[start : line_end(text, start)].strip(" \r"):
        return _row_after_break(text, start, table)
    row = read_row(text, start, len(text), table.delimiter, table.width)
    is_prose = table.delimiter is Delimiter.SPACE and len(row.cells) > table.width + 2
    return None if is_prose else row


def _row_after_break(text: str, start: int, table: Table) -> Row | None:
    """The table goes on if what next stands in its secret column is a secret, and not another table's heading."""
    for _ in range(_LINES_OF_A_BREAK):
        if (start := line_end(text, start) + 1) >= len(text):
            break
        row = read_row(text, start, line_end(text, start), table.delimiter, table.width)
        is_as_wide = len(row.cells) == table.width
        if table.shows_a_secret(row) and (is_as_wide or (table.certain and 1 < len(row.cells) < table.width)):
            return row
        is_record = table.delimiter in _PUNCTUATION and f"{table.delimiter.value} " not in text[start : row.end]
        if table.certain and is_as_wide and is_record:
            return row
        if not table.certain and table.delimiter not in _DRAWN and is_as_wide and row.cells[0].text:
            break
        if table.delimiter not in _SPACED and _has_another_heading(row, table):
            break
    return None


def _has_another_heading(row: Row, table: Table) -> bool:
    return len(row.cells) > 1 and any(
        any(secrets_in(row.cells, column, Holds.PASSWORD, certain=True))
        for column in table.columns
        if column < len(row.cells)
    )


def _headed_by(text: str, start: int, end: int) -> Table | None:
    line = text[start:end].strip()
    for delimiter in Delimiter:
        if delimiter.value in line and (delimiter is not Delimiter.SPACE or len(line) <= _LONGEST_SPACED_LINE):
            row = read_row(text, start, end, delimiter)
            table = Table(row, delimiter, columns_of([cell.text for cell in row.cells]), certain=False)
            if table.columns and (certain := _is_heading(text, table)) is not None:
                return replace(table, certain=certain)
    return None


def _is_heading(text: str, table: Table) -> bool | None:
    """True if the line surely is one, False if it may be, and None if it is not."""
    heading, delimiter, columns = table.heading, table.delimiter, table.columns
    line = text[heading.start : heading.end]
    if delimiter is Delimiter.NONE:
        return False if _BARE_HEADING.fullmatch(line) else None
    others = [cell.text for number, cell in enumerate(heading.cells) if cell.text and number not in columns]
    companions, is_code = sum(map(is_companion, others)), any(map(_CODE.search, others))
    if delimiter in _SPACED or (delimiter in _PUNCTUATION and f"{delimiter.value} " in line):
        return False if companions and 2 * companions >= len(others) and not is_code else None
    if delimiter in _PUNCTUATION and (is_code or not others) and len(columns) + companions < 2:
        return None
    # A list of settings can start with "Password | …" too.
    is_first = not any(cell.text for cell in heading.cells[: min(columns)])
    if (is_first and not companions and len(columns) == 1 and len(others) < 2) or any(table.secrets_beside_headings()):
        return False
    return 2 * companions > len(others) or _starts_a_block(text, heading.start, line, delimiter)


def _starts_a_block(text: str, start: int, line: str, delimiter: Delimiter) -> bool:
    """The line above is a title, or no row at all."""
    above = before(text, start, _LONGEST_HEADING_LINE).removesuffix("\n").rpartition("\n")[2]
    return 2 * above.rstrip(f"{delimiter.value} \r").count(delimiter.value) < line.count(delimiter.value)
