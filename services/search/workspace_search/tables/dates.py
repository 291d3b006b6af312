"""Reads a cell as the date that it shows."""

import re
from datetime import date, datetime, time, timedelta
from typing import Literal

Order = Literal["dmy", "mdy", "ymd"]
ORDERS: tuple[Order, ...] = ("dmy", "mdy", "ymd")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<m>(?:{'|'.join(_MONTHS)})[a-z]{{0,6}})\.?"
_TIME = (
    r"(?: ?\(?[월화수목금토일](?:요일)?\)?)?"
    r"(?:,?[ T](?P<half>오전|오후)? ?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r" ?(?P<noon>[ap]m)?(?:Z|[-+]\d\d:?\d\d)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_PLAIN_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE)
    for form in (
        r"(?P<y>[12]\d{3}|\d\d(?=년))(?:[-/.]| ?년) ?(?P<m>\d\d?)(?:[-/.]| ?월) ?(?P<d>\d\d?)(?:\.| ?일)?",
        rf"{_WEEKDAY}(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[- ]{_MONTH},?[- ](?P<y>\d{{4}}|\d\d)",
        rf"{_WEEKDAY}{_MONTH} (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{{4}})",
    )
]
_OPEN_FORM = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?([12]\d{3}|\d\d)\.?" + _TIME, re.IGNORECASE)
_EPOCHS = (date(1899, 12, 30), date(1904, 1, 1))
_LAST_SERIAL = 100_000


def is_date(cell: str) -> bool:
    return any(read_date(cell, order) for order in ORDERS)


def read_date(cell: str, order: Order) -> str | None:
    """In ISO form, with the time if there is one. `order` settles forms such as 01/02/26."""
    if not 6 <= len(cell) <= 45:
        return None
    for form in _PLAIN_FORMS:
        if found := form.fullmatch(cell):
            return _iso(found["y"], found["m"], found["d"], found)
    if not (found := _OPEN_FORM.fullmatch(cell)):
        return None
    # Nobody writes the month first with dots, and 1.2.10 is a version.
    if found[2] == "." and (order == "mdy" or (len(found[4]) == 2 and len(cell) < 8)):
        return None
    parts = dict(zip(order, (found[1], found[3], found[4]), strict=True))
    return _iso(parts["y"], parts["m"], parts["d"], found)


def stored_date(cell: str, stored: str) -> str | None:
    """The date behind a workbook's cell, which may show it with no year or in an open order."""
    serial, figures = float(stored), [int(each) for each in re.findall(r"\d{1,9}", cell)]
    if not 1 <= serial < _LAST_SERIAL:
        return None
    for epoch in _EPOCHS:
        moment = datetime.combine(epoch, time()) + timedelta(seconds=round(serial * 86400))
        has_month = moment.month in figures or _MONTHS[moment.month - 1] in cell.lower()
        has_more = not {moment.day, moment.year, moment.year % 100}.isdisjoint(figures)
        if (has_month and has_more and not re.fullmatch(r"[\d:]+", cell)) or cell == f"{moment:%Y%m%d}":
            return moment.isoformat(" ").removesuffix(" 00:00:00")
    return None


def _iso(year: str, month: str, day: str, found: re.Match[str]) -> str | None:
    full_year = int(year) if len(year) > 2 else int(year) + (2000 if int(year) < 69 else 1900)
    hour = int(found["hour"] or 0)
    if half := (found["half"] or found["noon"] or "").lower():
        hour = hour % 12 + 12 * (half in ("오후", "pm"))
    try:
        day_part = date(full_year, int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1, int(day))
        time_part = time(hour, int(found["minute"] or 0), int(found["second"] or 0))
    except ValueError:
        return None
    return f"{day_part} {time_part}".removesuffix(" 00:00:00")
