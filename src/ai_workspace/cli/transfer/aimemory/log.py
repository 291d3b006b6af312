"""Splits a work log into its events. No I/O."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from ai_workspace.cli.transfer.report import Report

DAY = r"(?P<year>\d{4})[-/.] ?(?P<month>\d{1,2})[-/.] ?(?P<day>\d{1,2})\.?"
_TIME = r"(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?: ?(?P<half>[AP]M))?"
_ZONE = r" ?(?P<offset>Z|UTC|KST|[+-]\d\d:?\d\d)?(?: ?\(?[A-Z]{2,4}\)?)?"
_BAR = r"\s*[|│｜]\s*"
_HEADER = re.compile(
    rf"#{{2,4}}\s*\[?(?=\d)(?:{DAY})?[ T]*(?:{_TIME}{_ZONE})?\]?{_BAR}(?P<model>[^|│｜]*[^|│｜\s]){_BAR}"
    r"[^\w|]{0,8}(?P<type>[A-Z]+(?:[_-][A-Z]+|\s(?:START|END|CLOSED|RECEIVED|CREATED|MODIFIED|MOVED|DELETED))*"
    # Agents make up types, in any script.
    r"|\w[\w./+&]{0,60})[*`\]!?]*"
    r"(?:[\s:|(—–-]+(?P<rest>.*))?",
    re.IGNORECASE,
)
_MEANT_AS_HEADER = re.compile(r"###\s*\[?(?:\d{4}[-/.]\d|\d{1,2}:\d)[^|]{0,40}(?:\||$)")
_STAMP = r"#{2,4}\s*\[?(?:\d{4}[-/.][\d/. -]{3,9}[ T])?\d{1,2}:\d\d"
_STAMPED = re.compile(_STAMP)
# With dashes for bars. Only a type in capitals tells it from a heading in a body.
_DASHED = re.compile(rf"({_STAMP}[^|]{{0,20}}?) [-–—]+ ([^|]+?) [-–—]+ (?=[*`\[]*[A-Z_]{{4,}}\b)")
_OFFSETS = {"Z": "+00:00", "UTC": "+00:00", "KST": "+09:00"}
_MAX_HEADER = 2000
_TOPIC_LINE = re.compile(r"Workspace-topic: (.+)")


@dataclass
class Logged:
    where: str
    # With no zone, as it was written.
    at: datetime
    model: str
    type: str
    offset: str = ""
    has_day: bool = True
    lines: list[str] = field(default_factory=list)

    @property
    def body(self) -> str:
        return "\n".join(self.lines).strip()

    @property
    def topic(self) -> str:
        """An export names it on the first line."""
        return next((match[1] for line in self.lines[:1] if (match := _TOPIC_LINE.fullmatch(line))), "")

    @property
    def identity(self) -> tuple[str, ...]:
        """The same after the log is rotated, or saved with other line ends."""
        when = self.at.isoformat() if self.has_day else self.at.time().isoformat()
        return when, self.model, self.type, " ".join(self.body.split())


def day_in(text: str) -> date | None:
    for match in re.finditer(DAY, text):
        try:
            return date(*(int(match[name]) for name in ("year", "month", "day")))
        except ValueError:
            continue
    return None


def parse_log(text: str, name: str, usual_day: date, report: Report) -> list[Logged]:
    """`usual_day` dates the events when neither a header nor the file's name gives a day."""
    events: list[Logged] = []
    # None before the first header, and after one that could not be read.
    current: Logged | None = None
    is_reported = False
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        where, start = f"{name}:{number}", line.strip(" \t\ufeff")
        if event := _header(start, where):
            events.append(current := event)
        elif (_MEANT_AS_HEADER.match(line) and ("|" in line or number == len(lines))) or (
            _STAMPED.match(start) and (not current or current.type == "PROMPT")
        ):
            report.skip(where, "This header cannot be read, so its event is left out.")
            current, is_reported = None, True
        elif current:
            if _STAMPED.match(start):
                report.remark("notices", where, f"This is no header, so it counts as part of the {current.type} above.")
            current.lines.append(line.rstrip())
        elif start and not start.startswith("#") and not is_reported:
            report.skip(where, "This text is before the first event.")
            is_reported = True
    _give_days(events, day_in(name) or usual_day)
    return events


def _header(line: str, where: str) -> Logged | None:
    if dashed := _DASHED.match(line[:_MAX_HEADER]):
        line = f"{dashed[1]} | {dashed[2]} | {line[dashed.end() :]}"
    if len(line) > _MAX_HEADER or not (match := _HEADER.fullmatch(line)):
        return None
    hour, minute, second = (int(match[name] or 0) for name in ("hour", "minute", "second"))
    if half := match["half"]:
        hour = hour % 12 + 12 * (half.upper() == "PM")
    day = day_in(match[0][: match.start("model")]) if match["year"] else date.min
    if day is None or hour > 23 or minute > 59 or second > 59 or (match["year"] and not 1970 < day.year < 9000):
        return None
    offset = (match["offset"] or "").upper()
    return Logged(
        where,
        datetime.combine(day, time(hour, minute, second)),
        match["model"].strip("*` ") or "agent",
        re.sub(r"[\s-]", "_", match["type"].upper()),
        _OFFSETS.get(offset, offset),
        bool(match["year"]),
        [match["rest"].removesuffix(")")] if match["rest"] else [],
    )


def _give_days(events: list[Logged], usual_day: date) -> None:
    """A header with only a time is on the day of the one before it, or the next day if the clock went far back."""
    first = next((event for event in events if event.has_day), None)
    before = None
    for event in events:
        if not event.has_day:
            beside = before or first
            event.at = datetime.combine(beside.at if beside else usual_day, event.at.time())
            if before and before.at - event.at > timedelta(hours=6):
                event.at += timedelta(days=1)
            elif first and not before and event.at > first.at:
                event.at -= timedelta(days=1)
        before = event
