from ai_workspace.api.errors import Conflict, NotFound
from ai_workspace.api.memory import Actor
from ai_workspace.common.server.database import Connection
from workspace_memory.context import Context
from workspace_memory.model.bodies import Body, Cancel, Close, Merge, Note, Undo, Unmerge, summary_id
from workspace_memory.model.event import Event
from workspace_memory.revisions import naming
from workspace_memory.store import derived, events, ledger


def undo(context: Context, actor: Actor, event_id: str) -> bool:
    """False if it was undone before."""
    connection = context.connection
    event = _event_meant(connection, actor, event_id)
    if not event or not (topic := derived.topic_keyed(connection, event.topic)):
        raise NotFound("There is no such change to undo.", field="event")
    if not can_undo(event, actor):
        raise Conflict("This change cannot be undone.", field="event")
    if event.id in undone_in(connection, topic.key):
        return False

    def append(body: Body) -> Event:
        stamp = ledger.stamp(context.now, derived.topic_keyed(connection, event.topic))
        written = Event.create(body, stamp, event.topic, actor.name)
        ledger.append(connection, written)
        return written

    if isinstance(event.body, Merge):
        unmerge = naming.unmerge(connection, event.topic, topic)
        # An unmerge also says that the two differ, which the owner has not said.
        append(Undo(undoes=append(unmerge).id, together=[unmerge.into]))
    else:
        apart = event.body.apart if isinstance(event.body, Note) else []
        append(Undo(undoes=event.id, items=event.targets, together=apart))
    return True


def can_undo(event: Event, actor: Actor) -> bool:
    """Not what said anything, since agents may have read it."""
    return event.by == actor.name and isinstance(event.body, Note | Close | Cancel | Merge) and not event.lists


def undone_in(connection: Connection, topic: str) -> set[str]:
    ids: set[str] = set()
    for event in events.select(connection, f"type IN ('undo', 'unmerge') AND {events.UNDER_ANY_NAME}", topic):
        match event.body:
            case Undo(undoes=id):
                ids.add(id)
            case Unmerge(undoes=merges):
                ids.update(merges)
    return ids


def _event_meant(connection: Connection, actor: Actor, event_id: str) -> Event | None:
    """The receipt of a close names only its handoff, so that stands for the caller's last close of it."""
    event = events.get(connection, event_id)
    if not event or event.type != "handoff":
        return event
    closes = [each for each in events.touching(connection, [summary_id(event.id)]) if can_undo(each, actor)]
    return max(closes, key=lambda each: each.order, default=event)
