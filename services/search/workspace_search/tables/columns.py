"""Gives a column its type, and its cells their values."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from workspace_search.tables.cells import is_label, is_nothing, is_value
from workspace_search.tables.dates import ORDERS, read_date, stored_date
from workspace_search.tables.numbers import Number, is_code, read_number, stored_number

_SAMPLE = 300
_EITHER_MARK = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")
_POINT_OR_THOUSANDS = re.compile(r"\D*[1-9]\d{0,2}\.\d{3}\D*")
_WORD_FOR_A_SUM = re.compile(r"계|total", re.IGNORECASE)

# What a cell shows, and the number that a workbook stores behind it, if any.
Cell = tuple[str, str]


@dataclass
class Column:
    name: str
    texts: Sequence[str]
    type: Literal["text", "number", "date", "timestamp"]
    # In plain or ISO form. An empty one is NULL.
    values: Sequence[str]
    # The positions of cells that hold something else than the type.
    unread: list[int] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    doubt: str = ""

    def only(self, rows: Sequence[int]) -> "Column":
        if len(rows) == len(self.texts):
            return self
        unread = set(self.unread)
        texts, values = [self.texts[row] for row in rows], [self.values[row] for row in rows]
        return Column(self.name, texts, self.type, values, [at for at, row in enumerate(rows) if row in unread])


def decimal_mark(texts: Sequence[str]) -> str:
    """The mark that the cells prove to be the decimal one, or nothing if they would do with either."""
    votes: Counter[str] = Counter()
    for text in set(texts):
        if ("," in text or "." in text) and not _EITHER_MARK.fullmatch(text) and any(map(str.isdigit, text[:6])):
            with_point, with_comma = read_number(text), read_number(text, decimal_comma=True)
            if with_point or with_comma:
                votes["." if with_point else ","] += 1
            if votes.total() >= _SAMPLE:
                break
    return max(".,", key=votes.__getitem__) if votes else ""


def read_column(name: str, texts: Sequence[str], stored: Sequence[str], mark: str) -> Column:
    """`mark` is the decimal mark of this column, or failing that, of its table."""
    as_text = Column(name, texts, "text", texts)
    sample = [text for text in texts if text]
    sample = sample[:: len(sample) // _SAMPLE + 1]
    if not any(stored) and not _outnumber(sum(map(is_value, sample)), sample):
        return as_text
    cells = list(zip(texts, stored, strict=True))
    return _as_numbers(as_text, cells, mark) or _as_dates(as_text, cells) or as_text


def _outnumber(values: int, others: Sequence[str]) -> bool:
    return values > 0 and values >= sum(is_label(text) and not _WORD_FOR_A_SUM.search(text) for text in others)


def _as_numbers(column: Column, cells: list[Cell], mark: str) -> Column | None:
    numbers: dict[Cell, Number | None] = {}
    for text, stored in set(cells):
        if is_code(text):
            return None
        numbers[text, stored] = stored_number(text, stored) if stored else read_number(text, decimal_comma=mark == ",")
    read = [numbers[cell] for cell in cells]
    result = _typed(column, "number", [number.digits if number else "" for number in read])
    if result:
        result.units = sorted({number.unit for number in numbers.values() if number and number.unit})
        unsure = (text for text, stored in cells if not stored and _POINT_OR_THOUSANDS.fullmatch(text))
        if not mark and (example := next(unsure, None)):
            result.doubt = f"{example} is read with a decimal point. If the dot marks thousands, it is 1000 times more."
    return result


def _as_dates(column: Column, cells: list[Cell]) -> Column | None:
    distinct = set(cells)
    certain = {cell: found for cell in distinct if cell[1] and (found := stored_date(*cell))}
    readings = [
        certain | {cell: found for cell in distinct - certain.keys() if (found := read_date(cell[0], order))}
        for order in ORDERS
    ]
    best = max(readings, key=len)
    if rivals := [each for each in readings if len(each) == len(best) and each != best]:
        example = next(cell[0] for cell in cells if best.get(cell) != rivals[0].get(cell))
        column.doubt = f"It stays text, as the order of day and month in {example} is open. Use strptime to give it."
        return None
    has_times = any(" " in value for value in best.values())
    return _typed(column, "timestamp" if has_times else "date", [best.get(cell, "") for cell in cells])


def _typed(column: Column, kind: Literal["number", "date", "timestamp"], values: list[str]) -> Column | None:
    texts = column.texts
    unread = [row for row, value in enumerate(values) if not value and not is_nothing(texts[row])]
    count, others = len(values) - values.count(""), [texts[row] for row in unread]
    if not _outnumber(count, others) or (len(others) > count and count < sum(map(is_value, others))):
        return None
    return Column(column.name, texts, kind, values, unread)
