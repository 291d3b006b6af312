"""Events enter here, and the derived tables follow in the same transaction."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from ai_workspace.common.server.database import Connection
from workspace_memory.model.erasure import erased
from workspace_memory.model.event import REFOLDING, Event
from workspace_memory.model.summary import Summary
from workspace_memory.store import derived as state_store
from workspace_memory.store import events as store
from workspace_memory.store import projection

# Past this many events at once, folding again is quicker than adding each.
_MANY = 200
# Agents' writes wait for one batch at most.
_BATCH = 100

T = TypeVar("T")


def stamp(now: datetime, *topics: Summary | None) -> datetime:
    """The server's time, unless a writer's clock was ahead of it: a write comes after what it could see."""
    seen = (topic.latest + timedelta(microseconds=1) for topic in topics if topic and topic.latest)
    return max([now, *seen])


def append(connection: Connection, event: Event, topic: Summary | None = None) -> None:
    """Adds an event that was written on this server. A topic just read can be passed, and may be changed."""
    # Only a checkpoint's id can be known in advance, and so be named by an event that arrived before it.
    if event.type in REFOLDING or event.targets or "source" in event.body:
        _add(connection, [event], refined=False)
    else:
        store.insert(connection, [event], refined=False)
        projection.add(connection, event, (), topic)


def receive(connection: Connection, events: Sequence[Event], *, refined: bool = False) -> None:
    """Adds events from elsewhere, in any order and with repeats. The first to arrive under an id keeps it."""
    new: dict[str, Event] = {}
    held = {event.id for event in store.with_ids(connection, [event.id for event in events])}
    for event in events:
        if event.id not in held:
            new.setdefault(event.id, event)
    _add(connection, list(new.values()), refined=refined)


def in_batches(arrivals: Sequence[T], event_of: Callable[[T], Event]) -> Iterator[list[T]]:
    """One for each transaction. What refolds goes alone, or every topic in its batch would be folded again."""
    plain = [each for each in arrivals if event_of(each).type not in REFOLDING]
    yield from (plain[start : start + _BATCH] for start in range(0, len(plain), _BATCH))
    yield from ([each] for each in arrivals if event_of(each).type in REFOLDING)


def _add(connection: Connection, events: Sequence[Event], *, refined: bool) -> None:
    concerned = [id for event in events for id in (*event.targets, *(slot.id for slot in event.slots()))]
    touching = [*store.touching(connection, concerned), *(event for event in events if event.targets)]
    tombstones = [event for event in touching if event.type == "forget"]
    events = [erased(event, tombstones) for event in events]
    store.insert(connection, events, refined=refined)
    if len(events) < _MANY and not any(event.type in REFOLDING for event in events):
        for event in events:
            projection.add(connection, event, touching)
        return
    keys = {key for event in events for key in (event.topic, event.body.get("into", event.topic))}
    keys |= {item.topic for item in state_store.items_with_ids(connection, concerned)}
    projection.refold(connection, keys)
