"""Spans of time as people name them, in English and Korean."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from dateutil.relativedelta import MO, relativedelta, weekday

from workspace_memory.model.deadlines import MONTH, MONTHS


class Days(NamedTuple):
    """From `first` to `last`, both included. With no `first`, all the days up to `last`."""

    first: date | None
    last: date


_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "한": 1, "두": 2, "세": 3}
_COUNTED_DAYS = {"하루": 1, "이틀": 2, "사흘": 3, "나흘": 4, "닷새": 5, "일주일": 7, "열흘": 10, "보름": 15}
_NAMED_DAYS = {"the day before yesterday": -2, "그저께": -2, "그제": -2, "yesterday": -1, "어제": -1}
_NAMED_DAYS |= {"today": 0, "오늘": 0, "tomorrow": 1, "내일": 1}
_STEPS = {"this": 0, "last": -1, "next": 1, "이번": 0, "지난": -1, "저번": -1, "지지난": -2, "다음": 1}
_UNITS = {"day": "day", "week": "week", "month": "month", "year": "year", "일": "day", "주": "week", "주일": "week"}
_UNITS |= {"달": "month", "개월": "month", "년": "year", "해": "year"}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNT = rf"(\d{{1,3}}|{'|'.join(_COUNTS)})"
_UNIT = "(day|week|month|year|주일|일|주|개월|달|년)s?"
_IN_A_COMMON_YEAR = date(2026, 12, 31)
_A_WHILE = relativedelta(days=7)
_A_FEW_DAYS = relativedelta(days=6)


def _whole(unit: str, today: date, steps: int) -> Days:
    """The day, week, month or year that is so many from today's."""
    match _UNITS[unit]:
        case "day":
            first, length = today, relativedelta(days=1)
        case "week":
            first, length = today + relativedelta(weekday=MO(-1)), relativedelta(weeks=1)
        case "month":
            first, length = today.replace(day=1), relativedelta(months=1)
        case _:
            first, length = date(today.year, 1, 1), relativedelta(years=1)
    first += length * steps
    return Days(first, first + length - relativedelta(days=1))


def _count(word: str) -> int:
    return _COUNTS.get(word) or int(word)


def _last(count: int, unit: str, today: date) -> Days:
    length = {"day": 1, "week": 7, "month": 31, "year": 366}[_UNITS[unit]]
    return Days(today - relativedelta(days=count * length), today)


def _month(number: int, year: str | None, today: date) -> Days:
    return _whole("month", date(int(year) if year else today.year - (number > today.month), number, 1), 0)


def _day(month: int, day: int, today: date) -> Days:
    return _whole("day", date(today.year - ((month, day) > (today.month, today.day)), month, day), 0)


def _weekday(number: int, today: date) -> Days:
    return _whole("day", today + relativedelta(days=-1, weekday=weekday(number, -1)), 0)


_Reader = Callable[[re.Match[str], date], Days]
_FORMS: dict[str, _Reader] = {
    rf"{_COUNT}\s*{_UNIT}\s*(?:ago|전)": lambda m, today: _whole(m[2], today, -_count(m[1])),
    rf"({'|'.join(_COUNTED_DAYS)})\s*전": lambda m, today: _whole("day", today, -_COUNTED_DAYS[m[1]]),
    rf"(?:last|past|최근|지난)\s*{_COUNT}\s*{_UNIT}(?:간)?": lambda m, today: _last(_count(m[1]), m[2], today),
    r"(?:최근|지난)\s*일주일(?:간)?|past week|(?:last|past) few days|요\s*며칠": lambda _, today: _last(
        1, "week", today
    ),
    r"a few days ago|the other day|며칠\s*전": lambda _, t: Days(t - _A_FEW_DAYS, t - relativedelta(days=1)),
    f"({'|'.join(_NAMED_DAYS)})": lambda m, today: _whole("day", today, _NAMED_DAYS[m[1]]),
    rf"({'|'.join(_STEPS)})\s*(week|month|year|주|달|해)": lambda m, today: _whole(m[2], today, _STEPS[m[1]]),
    "(올해)|작년": lambda m, today: _whole("year", today, 0 if m[1] else -1),
    rf"(?:on|last) ({'|'.join(_WEEKDAYS)})": lambda m, today: _weekday(_WEEKDAYS.index(m[1]), today),
    r"(?:지난\s*)?([월화수목금토일])요일(?=에)": lambda m, today: _weekday("월화수목금토일".index(m[1]), today),
    r"on (\d{4}-\d\d-\d\d)": lambda m, _: _whole("day", date.fromisoformat(m[1]), 0),
    rf"on ({MONTH}) (\d\d?)(?:st|nd|rd|th)?": lambda m, today: _day(MONTHS.index(m[1][:3]) + 1, int(m[2]), today),
    r"(\d\d?)월\s*(\d\d?)일(?=에)": lambda m, today: _day(int(m[1]), int(m[2]), today),
    rf"(?:in|during|last) ({MONTH})(?: (\d{{4}}))?": lambda m, today: _month(MONTHS.index(m[1][:3]) + 1, m[2], today),
    r"(?:(\d{4})년\s*)?(\d\d?)월(?:달)?(?=에|\s*동안|\s*한\s)": lambda m, today: _month(int(m[2]), m[1], today),
    r"a (?:long )?while (?:ago|back)|long ago|예전|옛날|오래\s*전": lambda _, today: Days(None, today - _A_WHILE),
}
_AFTER = r"(?:\s*(?:동안|쯤|즈음))?(?:에는|에|엔|은|는|의|도|까지)?"
_PERIODS = {
    re.compile(rf"(?<![a-z0-9가-힣])(?:since )?(?:{form}){_AFTER}(?:부터|\s*이후로?)?(?![a-z0-9가-힣])"): read
    for form, read in _FORMS.items()
}
_ONWARDS = re.compile("^since |부터$|이후로?$")


@dataclass(frozen=True)
class Period:
    words: str
    _found: re.Match[str] = field(compare=False)
    _read: _Reader = field(compare=False)

    def __call__(self, today: date) -> Days:
        first, last = self._read(self._found, today)
        return Days(first, today if _ONWARDS.search(self.words) else last)


def take_period(text: str) -> tuple[str, Period | None]:
    """The text without its first span of time, and that span."""
    for pattern, read in _PERIODS.items():
        if (found := pattern.search(text)) and _is_real(period := Period(found[0], found, read)):
            return f"{text[: found.start()]} {text[found.end() :]}", period
    return text, None


def _is_real(period: Period) -> bool:
    """13월 is no month, and 29 February is not in every year."""
    try:
        return 1970 < period(_IN_A_COMMON_YEAR).last.year < 9000
    except (ValueError, OverflowError):
        return False
