"""Reads a whole AIMemory folder as the entries of one topic."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path

from ai_workspace.client import Json
from ai_workspace.contracts.memory import topic_key
from ai_workspace.transfer.aimemory import handoffs, pages
from ai_workspace.transfer.aimemory.log import Logged, day_in, parse_log
from ai_workspace.transfer.aimemory.work import Work
from ai_workspace.transfer.entries import Located, entry_id
from ai_workspace.transfer.reading import text_of
from ai_workspace.transfer.report import Report

_OVERVIEW = "PROJECT_OVERVIEW.md"
_WRITER = "aimemory"
_FOLDERS_ABOVE = r"(?<![\w:/.\\])(?:[A-Za-z]:|~)?(?:[\\/][^\s\\/]+){0,12}?[\\/]"
_TOPIC_LINE = re.compile(r"Workspace-topic: (.+)")


def is_aimemory(folder: Path) -> bool:
    return any(any(folder.glob(each)) for each in ("work.log", "archive/work-*.log", "sessions/*__*.log", _OVERVIEW))


class Folder:
    def __init__(self, path: Path, topic: str | None, agents: Mapping[str, str], report: Report) -> None:
        """`agents` gives the name on this server for a model id in the logs."""
        self._path, self._agents, self._report = path, agents, report
        self._project = (path.resolve().parent if path.resolve().name.lower() == "aimemory" else path.resolve()).name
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
                text, saved = text_of(path), datetime.fromtimestamp(path.stat().st_mtime)  # noqa: DTZ006
            except (OSError, ValueError):
                self._report.skip(name, "It cannot be read as text.")
                continue
            # Paths in the project become relative: the rest of them names someone's home.
            inside = rf"{re.escape(self._project)}[\\/]|(?=AIMemory[\\/])"
            text, count = re.subn(rf"{_FOLDERS_ABOVE}(?:{inside})", "", text)
            self._report.left_out["starts of absolute paths"] += count
            yield name, text, saved

    def _events(self) -> list[Logged]:
        """Merged by time. A rotation that was cut short leaves an event in two files, and it counts once."""
        merged: dict[tuple[object, ...], Logged] = {}
        last_day = None
        for pattern in ("archive/*.log", "sessions/*.log", "work.log"):
            for name, text, saved in self._read(pattern):
                events, repeats = parse_log(text, name, last_day or saved.date(), self._report), Counter[object]()
                for event in events:
                    repeats[key := _identity(event)] += 1
                    merged.setdefault((key, repeats[key]), event)
                last_day = events[-1].at.date() if events else last_day
        return sorted(merged.values(), key=lambda event: event.at)

    def _add_work(self, events: list[Logged]) -> None:
        work, repeats = Work(self._report), Counter[object]()
        for event in events:
            repeats[key := _identity(event)] += 1
            lines = event.lines
            if event.type == "HANDOFF_CLOSED":
                lines = [line for line in lines if not re.match(r"\s*(?:←|<-)", line)]
            if event.type != "HANDOFF" and (fields := work.fields(replace(event, lines=lines))):
                self._add(
                    event.where, (key, repeats[key]), event.at, event.model, fields, _topic_in(event), event.offset
                )

    def _add_handoffs(self, events: list[Logged]) -> None:
        sent: dict[str, tuple[str, handoffs.Handoff]] = {}
        for name, text, saved in (*self._read("handoff_*.md"), *self._read("*/handoff_*.md")):
            file = name.rpartition("/")[2]
            handoff = handoffs.from_file(file, text)
            logged = next((each.at for each in events if each.type == "HANDOFF" and file in each.body), saved)
            sent[file] = name, replace(handoff, at=handoff.at or logged)
        for event in (each for each in events if each.type == "HANDOFF"):
            named = handoffs.FILE_NAME.findall(event.body)
            is_filed = any(
                file in named
                or (
                    each.sender == event.model
                    and each.at
                    and abs(each.at - event.at) <= timedelta(minutes=10)
                    and not named
                )
                for file, (_, each) in sent.items()
            )
            if not is_filed and (unfiled := handoffs.from_event(event)):
                sent[named[0] if named else entry_id(_identity(event))] = event.where, unfiled
        waiting = {}
        for file, (where, handoff) in sent.items():
            assert handoff.at
            fields = {"handoff": handoff.fields | {"to": self._agents.get(handoff.fields["to"], handoff.fields["to"])}}
            waiting[file] = self._add(where, file, handoff.at, handoff.sender, fields, handoff.topic), handoff
        for event in (each for each in events if each.type == "HANDOFF_CLOSED"):
            threads = {handoffs.thread_of(file) for file in handoffs.FILE_NAME.findall(event.body)[:1]}
            closed = [
                file
                for file, (_, each) in waiting.items()
                if handoffs.thread_of(file) in threads and (file in event.body or (each.at and each.at <= event.at))
            ]
            if not closed:
                self._report.remark("notices", event.where, "It closes no handoff that is in the folder.")
            for id, handoff in map(waiting.pop, closed):
                at = max(event.at, handoff.at or event.at)
                self._add(event.where, ("closes", id), at, event.model, {"closes": id}, handoff.topic)
        if names := sorted({each.fields["to"] for _, each in waiting.values()} - {"any", *self._agents}):
            advice = f"Open handoffs are addressed to {', '.join(names)}. An agent of another name needs --agent."
            self._report.remark("notices", self._path.name, advice)

    def _add_pages(self, events: list[Logged]) -> None:
        for name, text, saved in (*self._read("cold/digest-*.md"), *self._read(_OVERVIEW)):
            month = day_in(f"{name.removesuffix('.md')}-01")
            first, last = (events[0].at, events[-1].at) if events else (saved, saved)
            facts = list(pages.facts_in(text, f"{month:%Y-%m}" if month else ""))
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
                lists = {"status" if fact.list == "past" else fact.list: [fact.text]}
                self._add(name, (fact.list, fact.text), at, fact.by or _WRITER, {"lists": lists})

    def _add(
        self, where: str, key: object, at: datetime, by: str, fields: Json, topic: str = "", offset: str = ""
    ) -> str:
        topic = self._chosen_topic or topic or self._project
        id = entry_id(_WRITER, topic_key(topic), key)
        # Logs are exact to the minute, and within one their order holds.
        self._at_one_time[at] += 1
        at += timedelta(microseconds=self._at_one_time[at])
        entry = {"id": id, "at": at.isoformat() + offset, "topic": topic, "by": self._agents.get(by, by)[:100]}
        self._entries.append((at, Located(where, {"entry": entry | fields})))
        return id


def _identity(event: Logged) -> tuple[str, ...]:
    """The same after the log is rotated, or saved with other line ends."""
    when = event.at.isoformat() if event.has_day else event.at.time().isoformat()
    return when, event.model, event.type, " ".join(event.body.split())


def _topic_in(event: Logged) -> str:
    return next((match[1] for line in event.lines[:1] if (match := _TOPIC_LINE.fullmatch(line))), "")
