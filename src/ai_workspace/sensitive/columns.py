"""Secrets that a column's heading gives away, from that heading to the end of its table."""

import re
from collections.abc import Iterator

from ai_workspace.sensitive import numbers
from ai_workspace.sensitive.headings import OTHER_NUMBER_HINTS, SECRET_HINTS, Holds
from ai_workspace.sensitive.rows import Row
from ai_workspace.sensitive.rule import Finding
from ai_workspace.sensitive.tables import find_tables, rows_under
from ai_workspace.sensitive.triggers import Triggers

_SECRET_HINTS, _OTHER_NUMBER_HINTS = Triggers(SECRET_HINTS), Triggers(OTHER_NUMBER_HINTS)
_DIGIT = re.compile(r"\d")


def sweep(text: str) -> Iterator[Finding]:
    """Values under a heading, and numbers that no label announces unless their heading says what else they are."""
    found = find_tables(text, _SECRET_HINTS)
    tables = {start: table for start, table in found.items() if set(table.columns.values()) != {Holds.OTHER_NUMBER}}
    for table in tables.values():
        yield from table.secrets_beside_headings()
    for table, row in rows_under(text, tables):
        yield from table.secrets(row.cells, certain=table.certain)
    if unlabelled := list(numbers.sweep(text)):
        labelled = set(_other_numbers(text))
        yield from (finding for finding in unlabelled if finding.start not in labelled)


def _other_numbers(text: str) -> Iterator[int]:
    """Where they start, in columns of account numbers and the like."""
    ended = None
    for table, row in rows_under(text, find_tables(text, _OTHER_NUMBER_HINTS)):
        if _may_head_another_table(row):
            ended = table
        if table.certain and table is not ended and len(row.cells) <= table.width:
            for column, cell in enumerate(row.cells):
                if table.columns.get(column) is Holds.OTHER_NUMBER and (digit := _DIGIT.search(cell.text)):
                    yield cell.start + digit.start()


def _may_head_another_table(row: Row) -> bool:
    words = [cell.text for cell in row.cells if cell.text.strip("-:")]
    return len(words) > 1 and not any(map(_DIGIT.search, words))
