"""Reads a whole AIMemory folder as the entries of one topic."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path

from ai_workspace.api.names import topic_key
from ai_workspace.api.transfer import GENERATED_MARK
from ai_workspace.cli.transfer.aimemory import handoffs, manifest, pages, pairing
from ai_workspace.cli.transfer.aimemory.log import Logged, day_in, parse_log
from ai_workspace.cli.transfer.aimemory.work import Work
from ai_workspace.cli.transfer.entries import Located, entry_id
from ai_workspace.cli.transfer.reading import text_of
from ai_workspace.cli.transfer.report import Report
from ai_workspace.common.client import Json

_OVERVIEW = "PROJECT_OVERVIEW.md"
_WRITER = "aimemory"
_ROOTS = r"~|[A-Za-z]:|/root|(?:(?:/[a-z])?/Users|(?:/var)?/home|/Volumes|/mnt|(?:/run)?/media)/[^\s\\/]+"
# Agents often leave a handoff unclosed, and nobody still waits on one that is older.
_OPEN_DAYS = 30


def is_aimemory(folder: Path) -> bool:
    return any(any(folder.glob(each)) for each in ("work.log", "archive/work-*.log", "sessions/*__*.log", _OVERVIEW))


class Folder:
    def __init__(self, path: Path, topic: str | None, agents: Mapping[str, str], report: Report) -> None:
        """`agents` gives the name on this server for a model id in the logs."""
        self._path, self._agents, self._report = path, agents, report
        project = path.resolve().parent if path.resolve().name.lower() == "aimemory" else path.resolve()
        self._project, self._start_of_paths = _composed(project.name), _start_of_paths(project)
        self._chosen_topic = topic
        self._entries: list[tuple[datetime, Located]] = []
        self._at_one_time = Counter[datetime]()

    def records(self) -> Iterator[Located]:
        events = self._events()
        self._add_work(events)
        self._add_handoffs(events)
        self._add_pages(events)
        return (located for _, located in sorted(self._entries, key=lambda each: each[0]))

    def _read(self, pattern: str) -> Iterator[tuple[str, str, datetime]]:
        for path in sorted(self._path.glob(pattern)):
            name = path.relative_to(self._path).as_posix()
            try:
                text, saved = text_of(self._path, name, self._report), datetime.fromtimestamp(path.stat().st_mtime)  # noqa: DTZ006
            except (OSError, ValueError):
                self._report.skip(name, "It cannot be read as text.")
                continue
            yield _composed(name), _composed(text), saved

    def _relative(self, text: str) -> str:
        """Paths in the project become relative: the rest of them names someone's home."""
        text, count = self._start_of_paths.subn("", text)
        self._report.left_out["starts of absolute paths"] += count
        return text

    def _events(self) -> list[Logged]:
        """Merged by time. A rotation that was cut short leaves an event in two files, and it counts once."""
        merged: dict[tuple[object, ...], Logged] = {}
        last_day = None
        for pattern in ("archive/*.log", "sessions/*.log", "work.log"):
            for name, text, saved in self._read(pattern):
                events, repeats = parse_log(text, name, last_day or saved.date(), self._report), Counter[object]()
                for event in events:
                    repeats[key := event.identity] += 1
                    merged.setdefault((key, repeats[key]), event)
                last_day = events[-1].at.date() if events else last_day
        return pairing.closings_after_sends(sorted(merged.values(), key=lambda event: event.at))

    def _add_work(self, events: list[Logged]) -> None:
        work, repeats = Work(self._report), Counter[object]()
        for event in events:
            repeats[key := event.identity] += 1
            lines = list(map(self._relative, event.lines[bool(event.topic) :]))
            if event.type == "HANDOFF_CLOSED":
                lines = [line for line in lines if not re.match(r"\s*(?:←|<-)", line)]
            if event.type != "HANDOFF" and (fields := work.fields(replace(event, lines=lines))):
                self._add(event.where, (key, repeats[key]), event.at, event.model, fields, event.topic, event.offset)

    def _add_handoffs(self, events: list[Logged]) -> None:
        files = [
            pairing.File(name, handoffs.from_file(name.rpartition("/")[2], self._relative(text)), saved)
            for name, text, saved in (*self._read("handoff_*.md"), *self._read("*/handoff_*.md"))
        ]
        waiting: dict[pairing.Sent, str] = {}
        for each in pairing.sent(files, events):
            fields, to = each.handoff.fields, each.handoff.fields["to"]
            fields = fields | {"to": self._agents.get(to, to), "summary": self._relative(fields["summary"])}
            waiting[each] = self._add(
                each.where, each.key, each.at, each.handoff.sender, {"handoff": fields}, each.handoff.topic
            )
        for position, event in enumerate(events):
            if event.type != "HANDOFF_CLOSED":
                continue
            if not (closed := pairing.closed_by(event, position, list(waiting))):
                self._report.remark("notices", event.where, "It closes no handoff that is in the folder.")
            for each in closed:
                id, at = waiting.pop(each), max(event.at, each.at)
                self._add(event.where, ("closes", id), at, event.model, {"closes": id}, each.handoff.topic)
        stale = datetime.now() - timedelta(days=_OPEN_DAYS)  # noqa: DTZ005
        for each in [each for each in waiting if each.at < stale]:
            id = waiting.pop(each)
            self._add(each.where, ("closes", id), each.at, _WRITER, {"closes": id}, each.handoff.topic)
            self._report.remark("notices", each.where, f"It is over {_OPEN_DAYS} days old, so it comes in as closed.")
        if names := sorted({each.handoff.fields["to"] for each in waiting} - {"any", *self._agents}):
            advice = f"Open handoffs are addressed to {', '.join(names)}. An agent of another name needs --agent."
            self._report.remark("notices", self._path.name, advice)

    def _add_pages(self, events: list[Logged]) -> None:
        for name, text, saved in (*self._read("cold/digest-*.md"), *self._read(_OVERVIEW)):
            month = day_in(f"{name.removesuffix('.md')}-01")
            first, last = (events[0].at, events[-1].at) if events else (saved, saved)
            facts = list(pages.facts_in(self._own_part(name, text), f"{month:%Y-%m}" if month else "", self._report))
            if not month:
                # A briefing shows the newest first, and the top of the overview matters most.
                facts.reverse()
                facts.sort(key=lambda fact: fact.list == "context")
            for fact in facts:
                day: date | None = fact.day or month
                at = datetime.combine(day, time.min) if day else last
                if fact.list == "past":
                    # It must not pass for the newest status.
                    at = min(at, first - timedelta(minutes=1))
                lists = {"status" if fact.list == "past" else fact.list: [self._relative(fact.text)]}
                self._add(name, (fact.list, fact.text), at, fact.by or _WRITER, {"lists": lists})

    def _own_part(self, name: str, text: str) -> str:
        """An exported page repeats the logs, so only what was written into it since is read."""
        if changes := manifest.changes(self._path, name, text):
            text, lost = changes
            if lost:
                advice = f"Exported lines that were changed or removed ({lost}) still hold in memory. Use `revise`."
                self._report.remark("notices", name, advice)
        elif GENERATED_MARK in text:
            advice = f"It was exported, and without {manifest.NAME} any edits to it cannot be found. It is left out."
            self._report.remark("notices", name, advice)
            return ""
        return text

    def _add(
        self, where: str, key: object, at: datetime, by: str, fields: Json, exported_from: str = "", offset: str = ""
    ) -> str:
        topic = self._chosen_topic or exported_from or self._project
        id = entry_id(_WRITER, topic_key(topic), key)
        # Logs are exact to the minute, and within one their order holds.
        self._at_one_time[at] += 1
        at += timedelta(microseconds=self._at_one_time[at])
        entry = {"id": id, "at": at.isoformat() + offset, "topic": topic, "by": self._agents.get(by, by)[:100]}
        fields = fields | ({"origin": {"topic": exported_from, "by": by[:100]}} if exported_from else {})
        self._entries.append((at, Located(where, {"entry": entry | fields})))
        return id


def _start_of_paths(project: Path) -> re.Pattern[str]:
    """Where the project is now, or was under a home, volume or drive. `/api/v1` and `/etc/api` are neither."""
    inside = rf"{re.escape(_composed(project.name))}[\\/]|(?=AIMemory[\\/])"
    # One level, such as a container's /app, may as well be a route.
    here = [rf"{re.escape(_composed(str(project)))}[\\/]"] if len(project.parts) > 2 else []
    elsewhere = rf"(?:{_ROOTS})(?:[\\/][^\s\\/.][^\s\\/]*){{0,12}}?[\\/](?:{inside})"
    return re.compile(rf"(?<![\w:/.\\])(?:{'|'.join([*here, elsewhere])})")


def _composed(text: str) -> str:
    """macOS gives file names with their letters decomposed."""
    return unicodedata.normalize("NFC", text)
