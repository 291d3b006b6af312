"""A file's table as rows of one width, masked as a read masks them."""

import re
from bisect import bisect_left, bisect_right

from ai_workspace.sensitive import mask_document, mask_table
from workspace_search.extraction import ExtractionError
from workspace_search.extraction.draft import FileTable
from workspace_search.extraction.elements import Row
from workspace_search.tables.numbers import is_code, read_number

_MOST_CELLS = 20_000_000
# Resident and card numbers have at least this many digits.
_IDENTITY_NUMBER = 10**12
_MAY_BE_LONG = re.compile(r"\d{13}|[eE]")


def masked(text: str) -> str:
    return mask_document(text)[0]


def masked_rows(table: FileTable) -> list[Row]:
    width = max(len(row.cells) for row in table.rows)
    if width * len(table.rows) > _MOST_CELLS:
        raise ExtractionError("too_large", f"A table has more than {_MOST_CELLS:,} cells.")
    rows = [_widened(row, width) for row in table.rows]
    _repeat_merged_labels(rows, table)
    first, rest = mask_table(rows[0].cells, [_as_exposed(row) for row in rows[1:]])
    return [_with_masks(row, cells) for row, cells in zip(rows, [first, *rest], strict=True)]


def _widened(row: Row, width: int) -> Row:
    if len(row.cells) == width:
        return row
    stored = [*row.stored, *[""] * (width - len(row.stored))] if row.stored else ()
    return Row(row.number, row.cells + [""] * (width - len(row.cells)), row.hidden, stored)


def _repeat_merged_labels(rows: list[Row], table: FileTable) -> None:
    """A merged label belongs to each of its rows. An amount stays in the first, so that it is counted once."""
    numbers = [row.number for row in rows]
    for merge in table.merged:
        spanned = rows[bisect_left(numbers, merge.top) : bisect_right(numbers, merge.bottom)]
        if len(spanned) > 1 and spanned[0].number == merge.top and merge.left < len(spanned[0].cells):
            top = spanned[0]
            text = top.cells[merge.left]
            if is_code(text) or not (read_number(text) or read_number(text, decimal_comma=True)):
                for row in spanned[1:]:
                    row.cells[merge.left] = text


def _as_exposed(row: Row) -> list[str]:
    """A card number that shows as 4.11E+15 has more digits stored, and it is those that SQL would give."""
    if not row.stored or not _MAY_BE_LONG.search(" ".join(row.stored)):
        return row.cells
    return [_whole_number(stored) or cell for cell, stored in zip(row.cells, row.stored, strict=True)]


def _whole_number(stored: str) -> str:
    number = read_number(stored) if stored and not stored.isdecimal() else None
    digits = number.digits if number else stored
    return digits if digits.isdecimal() and int(digits) >= _IDENTITY_NUMBER else ""


def _with_masks(row: Row, cells: list[str]) -> Row:
    if cells == row.cells:
        return row
    exposed = _as_exposed(row)
    is_masked = [now not in (before, shown) for now, before, shown in zip(cells, exposed, row.cells, strict=True)]
    texts = [now if hide else shown for now, shown, hide in zip(cells, row.cells, is_masked, strict=True)]
    stored = ["" if hide else number for number, hide in zip(row.stored, is_masked, strict=False)]
    return Row(row.number, texts, row.hidden, stored)
