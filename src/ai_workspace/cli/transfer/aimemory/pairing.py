"""Pairs handoff files with the events that send and close them. A name may be used more than once. No I/O."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from ai_workspace.cli.transfer.aimemory import handoffs
from ai_workspace.cli.transfer.aimemory.handoffs import FILE_NAME, Handoff, thread_of
from ai_workspace.cli.transfer.aimemory.log import Logged

_SEE = re.compile(rf"(?i:see)\b\W+(?:\S*[/\\])?({FILE_NAME.pattern})")
# How far apart two agents' stamps may be: by time zones where the log's own order tells, and else by clocks.
_OTHER_ZONE, _OTHER_CLOCK = timedelta(days=1), timedelta(hours=1)


class File(NamedTuple):
    where: str
    handoff: Handoff
    saved: datetime

    @property
    def name(self) -> str:
        return self.where.rpartition("/")[2]


@dataclass(eq=False)
class Sent:
    name: str
    where: str
    # The same when the file is moved to the archive, or a later handoff takes its name.
    key: object
    at: datetime
    handoff: Handoff
    # The position of the last event that closed an earlier handoff of this name.
    after: int = -1


@dataclass(eq=False)
class _Use:
    """Of a file's name, from the event that sends it until one closes it."""

    event: Logged
    after: int
    closed: datetime | None = None


def closings_after_sends(events: Sequence[Logged]) -> list[Logged]:
    """The events, which are in order of time, with each closing that is stamped before its handoff moved behind it."""
    threads = defaultdict[str, list[int]](list)
    for position, event in enumerate(events):
        if event.type in ("HANDOFF", "HANDOFF_CLOSED") and (named := FILE_NAME.findall(event.body)):
            threads[thread_of((_SEE.findall(event.body) or named)[0])].append(position)
    places = {position: float(position) for position in range(len(events))}
    for thread in threads.values():
        for first, second in pairwise(thread):
            closing, send = events[first], events[second]
            if (closing.type, send.type) != ("HANDOFF_CLOSED", "HANDOFF"):
                continue
            early = send.at - closing.at
            if (_is_below(closing, send) and early <= _OTHER_ZONE) or (first == thread[0] and early <= _OTHER_CLOCK):
                places[first] = second + 0.5
    return [events[position] for position in sorted(places, key=places.__getitem__)]


def _is_below(event: Logged, other: Logged) -> bool:
    (file, _, line), (other_file, _, other_line) = event.where.rpartition(":"), other.where.rpartition(":")
    return file == other_file and int(line) > int(other_line)


def sent(files: Sequence[File], events: Sequence[Logged]) -> list[Sent]:
    """Oldest first."""
    uses, others = _uses(events)
    found: list[Sent] = []
    for name in dict.fromkeys([*(file.name for file in files), *uses]):
        found += _of_one_name(name, [file for file in files if file.name == name], uses[name], events)
    repeats = Counter[object]()
    for event in others:
        is_filed = not FILE_NAME.search(event.body) and any(_is_beside(file.handoff, event) for file in files)
        if not is_filed and (handoff := handoffs.from_event(event)):
            repeats[event.identity] += 1
            # The first keeps the id that earlier imports gave it.
            key = event.identity if repeats[event.identity] == 1 else (event.identity, repeats[event.identity])
            found.append(Sent("", event.where, key, event.at, handoff))
    return sorted(found, key=lambda each: each.at)


def closed_by(event: Logged, position: int, waiting: Sequence[Sent]) -> list[Sent]:
    """The handoff that it names, with its amendments."""
    threads = {thread_of(name) for name in FILE_NAME.findall(event.body)[:1]}
    thread = [each for each in waiting if thread_of(each.name) in threads and each.after < position]
    closed = [each for each in thread if each.at <= event.at]
    # Agents' clocks differ, and a file with no date has only the time when it was saved.
    for each in sorted(thread, key=lambda each: "/" not in each.where):
        if each.name in event.body and all(each.name != other.name for other in closed):
            closed.append(each)
    return closed


def _uses(events: Sequence[Logged]) -> tuple[dict[str, list[_Use]], list[Logged]]:
    """By name, and the HANDOFF events that have no file of their own."""
    uses, others, closings = defaultdict[str, list[_Use]](list), list[Logged](), dict[str, int]()
    for position, event in enumerate(events):
        named = FILE_NAME.findall(event.body)
        if event.type == "HANDOFF_CLOSED" and named:
            closings[thread := thread_of(named[0])] = position
            for name, each in uses.items():
                if each and not each[-1].closed and thread_of(name) == thread:
                    each[-1].closed = max(event.at, each[-1].event.at)
        elif event.type == "HANDOFF" and named:
            name = (_SEE.findall(event.body) or named)[0]
            last = uses[name][-1] if uses[name] else None
            if last and last.closed and last.event.model != event.model and not _SEE.search(event.body):
                others.append(event)
            elif not last or last.closed:
                uses[name].append(_Use(event, closings.get(thread_of(name), -1)))
        elif event.type == "HANDOFF":
            others.append(event)
    return uses, others


def _of_one_name(name: str, files: list[File], uses: list[_Use], events: Sequence[Logged]) -> Iterator[Sent]:
    """The newest file goes with the last use. A use that has no file left is known from its event."""
    files.sort(key=lambda file: ("/" not in file.where, file.handoff.at or file.saved), reverse=True)
    files = [file for at, file in enumerate(files) if all(file.handoff != other.handoff for other in files[:at])]
    # With no other file to tell by, a date a little after the closing is another clock.
    slack = timedelta(days=len(files) == 1)
    keys = {
        use: (name, use.event.at, sum(other.event.at == use.event.at for other in uses[:at]))
        for at, use in enumerate(uses)
    }
    repeats = Counter[object]()
    for file in files:
        stated = file.handoff.at
        fitting = [use for use in keys if not (stated and use.closed and stated > use.closed + slack)]
        if fitting:
            use = fitting[-1]
            at = stated if stated and (use.after < 0 or stated > use.event.at) else use.event.at
            yield Sent(name, file.where, keys.pop(use), at, file.handoff, use.after)
        else:
            repeats[stated] += 1
            logged = (each.at for each in events if not uses and each.type == "HANDOFF" and name in each.body)
            at = stated or next(logged, file.saved)
            yield Sent(name, file.where, (name, "unlogged", stated, repeats[stated]), at, file.handoff)
    for use, key in keys.items():
        if handoff := handoffs.from_event(use.event):
            yield Sent(name, use.event.where, key, use.event.at, handoff, use.after)


def _is_beside(handoff: Handoff, event: Logged) -> bool:
    return handoff.sender == event.model and bool(handoff.at and abs(handoff.at - event.at) <= timedelta(minutes=10))
