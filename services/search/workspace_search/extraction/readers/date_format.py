"""The date and time sections of a spreadsheet's number formats."""

import calendar
from datetime import UTC, datetime, timedelta

Parts = list[tuple[str, str]]  # Each is a code such as "yyyy" with no text, or text with no code.

_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}


def format_date(serial: float, parts: Parts, *, from_1904: bool, korean: bool) -> str:
    codes = [code.strip("[]")[0] if code and "/" not in code else "" for code, _ in parts]
    places = _decimal_places(parts)
    seconds, ticks = divmod(round(serial * 86400 * 10**places), 10**places)
    # Spreadsheets count a 29 February 1900, which never was.
    epoch = (1904, 1, 1) if from_1904 else (1899, 12, 30 if serial >= 60 else 31)
    moment = datetime(*epoch, tzinfo=UTC) + timedelta(seconds=seconds)
    twelve_hour = any("/" in code for code, _ in parts)
    decimals = iter(str(ticks).zfill(places))
    shown = []
    for index, (code, text) in enumerate(parts):
        if not code:
            shown.append(next(decimals, text) if text == "0" and places else text)
        elif code[0] == "[":
            shown.append(str(seconds // _UNIT_SECONDS[code[1]]).zfill(len(code) - 2))
        elif code in ("m", "mm") and ("".join(codes[:index]).endswith("h") or "".join(codes[index + 1 :])[:1] == "s"):
            shown.append(str(moment.minute).zfill(len(code)))
        else:
            shown.append(_name(code, moment, korean) or _number(code, moment, twelve_hour))
    return "".join(shown)


def _decimal_places(parts: Parts) -> int:
    return sum(text == "0" for _, text in parts) if ("", ".") in parts else 0


def _name(code: str, moment: datetime, korean: bool) -> str:
    if "/" in code:
        return (("오전", "오후") if korean else ("AM", "PM"))[moment.hour >= 12]
    if len(code) < 3 or code[0] not in "adm":
        return ""
    if code[0] == "a":
        return "월화수목금토일"[moment.weekday()] + ("요일" if len(code) > 3 else "")
    name = calendar.day_name[moment.weekday()] if code[0] == "d" else calendar.month_name[moment.month]
    return name if len(code) == 4 else name[:3]


def _number(code: str, moment: datetime, twelve_hour: bool) -> str:
    if code[0] == "y":
        return str(moment.year) if len(code) > 2 else f"{moment.year % 100:02}"
    hour = (moment.hour % 12 or 12) if twelve_hour else moment.hour
    return str({"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}[code[0]]).zfill(min(len(code), 2))
