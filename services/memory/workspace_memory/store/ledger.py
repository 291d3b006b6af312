"""Events enter here, and the derived tables follow in the same transaction."""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from ai_workspace.api.memory import CLOCK_ALLOWANCE
from ai_workspace.common.server.database import Connection
from workspace_memory.model.bodies import Forget, Merge, Note, Rename, Unmerge
from workspace_memory.model.erasure import erased
from workspace_memory.model.event import Event
from workspace_memory.model.fold import by_target
from workspace_memory.model.summary import Summary
from workspace_memory.store import derived, locks, projection
from workspace_memory.store import events as store

# Past this many events at once, or items in a tombstone, folding again is quicker than following each.
_MANY, _MANY_TARGETS = 200, 2000
# Agents' writes to the same topics wait for one batch at most.
_BATCH = 100
# A writer may be ahead by the allowance, on a server that is ahead by as much. Further than that is a fault.
WRONG_CLOCK = 2 * CLOCK_ALLOWANCE

T = TypeVar("T")


def stamp(now: datetime, *topics: Summary | None) -> datetime:
    """The server's time, or just after a writer whose clock was a little ahead. A wrong clock is not followed."""
    seen = (topic.latest + timedelta(microseconds=1) for topic in topics if topic and topic.latest)
    return max([now, *(at for at in seen if at <= now + WRONG_CLOCK)])


def append(connection: Connection, event: Event, topic: Summary | None = None) -> None:
    """Adds an event that was written on this server. A topic just read can be passed, and takes the event in."""
    # Only a checkpoint's id can be known in advance, and so be named by an event that arrived before it.
    if event.refolds or event.targets or (isinstance(event.body, Note) and event.body.source):
        _add(connection, [event], refined=False)
        if topic:
            topic.add(event)
    else:
        store.insert(connection, [event], refined=False)
        projection.add(connection, event, {}, topic)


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
    plain = [each for each in arrivals if not event_of(each).refolds]
    yield from (plain[start : start + _BATCH] for start in range(0, len(plain), _BATCH))
    yield from ([each] for each in arrivals if event_of(each).refolds)


def _add(connection: Connection, events: Sequence[Event], *, refined: bool) -> None:
    concerned = [id for event in events for id in (*event.targets, *event.item_ids())]
    touching = by_target([*store.touching(connection, concerned), *events])
    events = [erased(event, (other for id in event.item_ids() for other in touching.get(id, ()))) for event in events]
    store.insert(connection, events, refined=refined)
    match events:
        case [Event(body=Merge() | Rename()) as event]:
            projection.join(connection, event)
        case [Event(body=Forget()) as event] if len(event.targets) < _MANY_TARGETS:
            projection.erase(connection, event, touching)
        case _ if len(events) < _MANY and not any(event.refolds for event in events):
            for event in events:
                projection.add(connection, event, touching)
        case _:
            _refold_after(connection, events, concerned)


def _refold_after(connection: Connection, events: Sequence[Event], item_ids: Collection[str]) -> None:
    undone = [id for event in events if isinstance(event.body, Unmerge) for id in event.body.undoes]
    concerned = (*events, *store.with_ids(connection, undone), *store.with_other_text(connection, item_ids))
    keys = {key for event in concerned for key in event.keys}
    if undone:
        locks.require(connection, keys)
    projection.refold(connection, keys | set(derived.topics_of_items(connection, item_ids).values()))
