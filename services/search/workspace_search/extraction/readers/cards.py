"""Calendars and contacts (iCalendar and vCard): a paragraph for each entry, with its lines unfolded and decoded."""

import quopri
import re

from ai_workspace.common.decoding import decode

from ..draft import Draft
from .text import text_of

_PROPERTY = re.compile(r'(?:[\w-]+\.)?([\w-]+)((?:"[^"]*"|[^:"])*):(.*)')
_PLUMBING = re.compile(r"VERSION|PRODID|CALSCALE|UID|DTSTAMP|SEQUENCE|TRANSP|CREATED|LAST-MODIFIED|REV|PHOTO|LOGO|KEY")
_ZONE_RULES = re.compile(r"^BEGIN:VTIMEZONE$.*?(?:^END:VTIMEZONE$|\Z)", re.MULTILINE | re.DOTALL)
_QUOTED_LINE = re.compile(r"^[^:\n]*QUOTED-PRINTABLE(?:.*=\n)+", re.MULTILINE | re.IGNORECASE)
_DATE = re.compile(r"\b(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d\d(Z?))?\b")
_DATED = ("DTSTART", "DTEND", "DUE", "BDAY", "COMPLETED", "EXDATE", "RECURRENCE-ID", "RRULE")


def read(data: bytes, draft: Draft) -> None:
    # Before decoding, since a line can be folded in the middle of a letter.
    text = re.sub(r"\r\n?", "\n", text_of(re.sub(rb"\r?\n[ \t]", b"", data), draft))
    text = _QUOTED_LINE.sub(lambda found: found[0].replace("=\n", ""), re.sub(r"\n[ \t]", "", text))
    for entry in re.split(r"(?im)^(?=BEGIN:V(?!ALARM))", _ZONE_RULES.sub("", text)):
        draft.add("\n".join(filter(None, map(_line, entry.split("\n")))))


def _line(stored: str) -> str:
    if not (found := _PROPERTY.fullmatch(stored)):
        return stored
    name, settings, value = found[1].upper(), found[2].split(";")[1:], found[3]
    if name in ("BEGIN", "END") or _PLUMBING.fullmatch(name):
        return ""
    if re.search(r"(?i)ENCODING=B", found[2]):
        return f"{name}: [not read: an encoded file]"
    if "QUOTED-PRINTABLE" in found[2].upper():
        label = re.search(r"(?i)CHARSET=([\w-]+)", found[2])
        value = decode(quopri.decodestring(value.encode()), label and label[1])
    if name in _DATED:
        value = _DATE.sub(_iso_date, value)
    value = re.sub(r"\\(.)|;+", lambda mark: " " if not mark[1] else "\n" if mark[1] in "nN" else mark[1], value)
    shown = [each for each in settings if not re.match(r"(?i)CHARSET|ENCODING|QUOTED|VALUE", each)]
    return f"{name} ({', '.join(shown)}): {value.strip()}" if shown else f"{name}: {value.strip()}"


def _iso_date(found: re.Match[str]) -> str:
    time = f" {found[4]}:{found[5]}{' UTC' if found[6] else ''}" if found[4] else ""
    return f"{found[1]}-{found[2]}-{found[3]}{time}"
