"""Finds a deadline that is plainly written in a TODO, in English or Korean."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date

from dateutil.relativedelta import relativedelta, weekday

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?"
)
_WEEKDAYS = "mon tue wed thu fri sat sun".split()  # noqa: SIM905
_WEEKDAY = "mon(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|thu(?:rs?|rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?"
_KOREAN_WEEKDAYS = "월화수목금토일"
_DAYS_AHEAD = {"today": 0, "tonight": 0, "eod": 0, "tomorrow": 1, "오늘": 0, "금일": 0, "내일": 1, "모레": 2}
_NEXT = ("next", "다음", "차")
_FRIDAY, _SUNDAY = 4, 6
# A day with no year that passed longer ago than this is next year's.
_RECENTLY = relativedelta(days=60)

_LEADS = re.compile(
    r"(?<![a-z])(?:by|before|due(?: on| by| date)?|deadline(?: is)?|until|no later than|마감일?[은는]?|기한[은]?)"
    r"[ :]+(?:the )?(?:(?:eod|cob|noon|\d{1,2}(?::\d\d)? ?[ap]m) (?:on )?(?=[a-z\d]))?"
)
_TIME_OF_DAY = r"(?:오전|오후|아침|점심|저녁|밤|정오|퇴근)?\s*(?:\d{1,2}시(?:\s*\d{1,2}분|\s*반)?|\d{1,2}:\d\d)?"
_FOLLOWS = re.compile(
    rf"\s*(?:\([^)]{{1,3}}\)|[월화수목금토일]요일)?\s*{_TIME_OF_DAY}\s*(?:전?\s*까지|전에|마감|중으?로|안에|내로|내에)"
)
_SPAN = re.compile(
    r"\bwithin (\d{1,3}) (day|week|month)s?\b|(?<!\d)(\d{1,3})\s*(일|주일?|개월|달)\s*(?:이내|안에|내로|내에)"
)
_UNITS = {"d": "days", "w": "weeks", "m": "months", "일": "days", "주": "weeks", "개": "months", "달": "months"}


def _coming(today: date, month: int, day: int, year: str | None) -> date:
    if year:
        return date(int(year), month, day)
    days = (date(today.year + step, month, day) for step in (-1, 0, 1))
    return next(each for each in days if each >= today - _RECENTLY)


def _in_week(today: date, which: str | None, day: int) -> date:
    if not which:
        return today + relativedelta(weekday=weekday(day))
    return today + relativedelta(days=day - today.weekday(), weeks=which in _NEXT)


def _end_of_week(today: date, which: str | None, is_weekend: bool) -> date:
    return max(_in_week(today, which or "this", _SUNDAY if is_weekend else _FRIDAY), today)


def _day_of_month(today: date, which: str | None, day: int) -> date:
    return today + relativedelta(day=day, months=which in _NEXT or (not which and day < today.day))


def _month(name: str) -> int:
    return MONTHS.index(name[:3]) + 1


_Reader = Callable[[re.Match[str], date], date]
_FORMS: dict[str, _Reader] = {
    r"(\d{4})[-/.] ?(\d\d?)[-/.] ?(\d\d?)\.?": lambda m, _: date(int(m[1]), int(m[2]), int(m[3])),
    r"(?:(\d{4})년\s*)?(\d\d?)월\s*(\d\d?)일": lambda m, today: _coming(today, int(m[2]), int(m[3]), m[1]),
    r"(\d\d?)/(\d\d?)(?:/(\d{4}))?": lambda m, today: _coming(today, int(m[1]), int(m[2]), m[3]),
    rf"({MONTH})\.? (\d\d?)(?:st|nd|rd|th)?(?:,? (\d{{4}}))?": lambda m, t: _coming(t, _month(m[1]), int(m[2]), m[3]),
    rf"(\d\d?)(?:st|nd|rd|th)? (?:of )?({MONTH})(?:,? (\d{{4}}))?": lambda m, t: _coming(
        t, _month(m[2]), int(m[1]), m[3]
    ),
    rf"end of ({MONTH})": lambda m, today: _coming(today, _month(m[1]), 28, None) + relativedelta(day=31),
    r"(\d\d?)월\s*말일?": lambda m, today: _coming(today, int(m[1]), 28, None) + relativedelta(day=31),
    f"({'|'.join(_DAYS_AHEAD)})": lambda m, today: today + relativedelta(days=_DAYS_AHEAD[m[1]]),
    rf"(?:(this|next) )?({_WEEKDAY})": lambda m, today: _in_week(today, m[1], _WEEKDAYS.index(m[2][:3])),
    r"(?:(이번|다음|금|차)\s*주\s*)?([월화수목금토일])요일": lambda m, t: _in_week(
        t, m[1], _KOREAN_WEEKDAYS.index(m[2])
    ),
    r"(?:end of (?:the )?)?(?:(this|next) |(?<=of )|(?<=the ))week(end)?": lambda m, t: _end_of_week(
        t, m[1], bool(m[2])
    ),
    r"(이번|다음|금|차)\s*주(말)?": lambda m, today: _end_of_week(today, m[1], bool(m[2])),
    r"end of (?:the |(this|next) )?month|월말": lambda m, today: _day_of_month(today, m[1], 31),
    r"(이번|다음)\s*달\s*(?:(\d\d?)일|말일?)?": lambda m, today: _day_of_month(today, m[1], int(m[2] or 31)),
    r"([12]?\d|3[01])(?:st|nd|rd|th(?! [a-z])|일)": lambda m, today: _day_of_month(today, None, int(m[1])),
    r"end of (?:the |this )?year|year[- ]end|연말": lambda _, today: date(today.year, 12, 31),
}
_DAYS = {re.compile(rf"(?<![a-z\d/.])(?:{form})(?![a-z\d/])"): read for form, read in _FORMS.items()}
_ANY_SIGN = re.compile(
    r"by |before|due|deadline|until|later than|within|까지|마감|기한|전에|중으?로|안에|내로|내에|이내"
)
# "Sort by Monday's numbers" and "sales until March 3" have a day in them and no deadline.
_FRACTION = re.compile(r".*\b(?:scale|multiply|divide|reduce|cut|shrink)\b.* by \d/\d")
_OWNS = re.compile("['’]s|까지의")


def deadline_in(text: str, today: date) -> date | None:
    text = text.casefold()
    if not _ANY_SIGN.search(text):
        return None
    if span := _SPAN.search(text):
        unit = _UNITS[(span[2] or span[4])[0]]
        return today + relativedelta(**{unit: int(span[1] or span[3])})  # type: ignore[arg-type]
    led = {lead.end() for lead in _LEADS.finditer(text)}
    for pattern, read in _DAYS.items():
        for found in pattern.finditer(text):
            is_deadline = found.start() in led or _FOLLOWS.match(text, found.end())
            if is_deadline and not _FRACTION.fullmatch(text[: found.end()]) and not _OWNS.match(text, found.end()):
                # What looks like a day, such as 13/45, may be none.
                with suppress(ValueError, OverflowError):
                    return read(found, today)
                return None
    return None
