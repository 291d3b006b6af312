"""Tells the rows that add up others from the rows of data."""

import math
import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

from workspace_search.tables.columns import Column

_USUALLY = 0.8
_FOOT_ROWS = 5
_HINT = re.compile(r"계|합|총|전체|평균|이월|세|공급|total|sum|av|vat|tax|all|gesamt|forward|計", re.IGNORECASE)
_ASIDE = re.compile(r"(?<=\w) ?\(.*\)|^[\W_]+|[\W_]+$")
_SPACED_OUT = re.compile(r"(?<![가-힣])([가-힣]) (?=[가-힣](?![가-힣]))")


class _Wording(IntEnum):
    NONE = 0
    # Ordinary data has such words too: Total Energies, or a rating of Average.
    POSSIBLE = 1
    LIKELY = 2
    CERTAIN = 3


_WORDINGS = {
    _Wording.CERTAIN: r"(?:총 ?)?합계(?: ?금?액)?|총계|총합|누계|(?:.* |.*[월일기년])?소계"
    r"|(?:.* )?sub[- ]?totals?(?: .*)?|grand totals?|[合小総总][計计]|zwischensumme",
    _Wording.LIKELY: r"(?:.* )?계|.*(?:합계|총계|누계)|[월일]계|총 ?금?액|(?:.* )?totals?|sum|summe|gesamt"
    r"|total (?:for|of|amount|due|incl|excl)\b.*",
    _Wording.POSSIBLE: r"(?:합계|소계|총|totals?|sum of) .*|전체|all|overall|(?:.* )?평균|average|avg|.*이월"
    r"|(?:carried|brought) forward|부가(?:가치)?세|세액|공급가액?|(?:vat|tax|sales tax)(?: \d+)?",
}


class _Sums:
    """Of the data so far, and of the data since the last total."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        self._overall, self._recent = [0.0] * len(columns), [0.0] * len(columns)
        self._next = self.recent_rows = 0

    def advance(self, row: int) -> None:
        for at, column in enumerate(self._columns):
            more = math.fsum(float(value) for value in column.values[self._next : row] if value)
            self._overall[at] += more
            self._recent[at] += more
        self.recent_rows += row - self._next
        self._next = row

    def are_in(self, row: int) -> bool:
        shown = [(at, float(column.values[row] or 0)) for at, column in enumerate(self._columns)]
        agree = [
            any(math.isclose(value, sums[at], rel_tol=1e-9, abs_tol=0.011) for sums in (self._recent, self._overall))
            for at, value in shown
            if value
        ]
        return any(agree) and 2 * sum(agree) >= len(agree)

    def restart_after(self, row: int) -> None:
        self._recent, self._next, self.recent_rows = [0.0] * len(self._columns), row + 1, 0


def is_total_label(cell: str) -> bool:
    return _wording(cell) >= _Wording.LIKELY


def total_rows(columns: Sequence[Column]) -> set[int]:
    """Positions in the columns. A row is judged by its wording, by what it leaves empty, and by adding up."""
    numbers = [column for column in columns if column.type == "number"]
    if not numbers:
        return set()
    count, worded = len(numbers[0].values), _worded_rows(columns)
    nameless = _nameless_rows(columns)
    usual = [column for column in columns if _is_usually_filled(column, nameless | worded.keys())]
    lacking = {row for column in usual if "" in column.texts for row, text in enumerate(column.texts) if not text}
    # Those that say what a row is about.
    naming = [column for column in usual if column.type != "number"]
    sums, totals = _Sums(numbers), set[int]()
    for row in sorted(lacking | worded.keys()):
        sums.advance(row)
        named = sum(bool(column.texts[row]) and not _wording(column.texts[row]) for column in naming)
        adds_up, is_last = sums.are_in(row), row == count - 1
        match worded.get(row, _Wording.NONE):
            case _Wording.CERTAIN:
                is_total = True
            case _Wording.LIKELY:
                is_total = not named or adds_up or row in lacking
            case _Wording.POSSIBLE:
                closes = row - 1 in totals or (row in lacking and row >= count - _FOOT_ROWS)
                is_total = (adds_up and (not named or row in lacking)) or (closes and not named)
            case _:
                sums_several = adds_up and (sums.recent_rows > 1 or row - 1 in totals)
                stands_alone = is_last and nameless == {row} and len(naming) > 1
                is_total = stands_alone or (sums_several and (is_last or (bool(naming) and not named)))
        if is_total:
            totals.add(row)
            sums.restart_after(row)
    return totals | _closing_rows(totals, lacking, count)


def _closing_rows(totals: set[int], lacking: set[int], count: int) -> set[int]:
    """Lines such as a discount, between the totals at the foot of a table."""
    foot = count
    while foot - 1 in totals or foot - 1 in lacking:
        foot -= 1
    closing = [row for row in totals if row >= foot]
    return set(range(min(closing), max(closing))) if closing else set()


def _worded_rows(columns: Sequence[Column]) -> dict[int, _Wording]:
    worded: dict[int, _Wording] = {}
    for column in columns:
        texts = set(column.texts) if column.type == "text" else {column.texts[row] for row in column.unread}
        if found := {text: wording for text in filter(_HINT.search, texts) if (wording := _wording(text))}:
            for row, text in enumerate(column.texts):
                if text in found:
                    worded[row] = max(found[text], worded.get(row, _Wording.NONE))
    return worded


def _nameless_rows(columns: Sequence[Column]) -> set[int]:
    """Those with only numbers, if they are the exception."""
    cells = zip(*(column.texts for column in columns if column.type != "number"), strict=True)
    rows = {row for row, texts in enumerate(cells) if not any(texts)}
    return rows if 3 * len(rows) <= len(columns[0].texts) else set()


def _is_usually_filled(column: Column, apart: set[int]) -> bool:
    others = len(column.texts) - len(apart)
    empty = column.texts.count("") - sum(not column.texts[row] for row in apart)
    # One empty cell in a short table may be its total.
    return others > 0 and (empty <= (1 - _USUALLY) * others or (empty == 1 and others > 2))


@lru_cache(maxsize=4096)
def _wording(cell: str) -> _Wording:
    if len(cell) > 60 or not _HINT.search(cell):
        return _Wording.NONE
    text = _SPACED_OUT.sub(r"\1", _ASIDE.sub("", cell.lower()))
    return next((wording for wording, pattern in _WORDINGS.items() if re.fullmatch(pattern, text)), _Wording.NONE)
