"""What an entry from outside closes. It has no item ids, so it names text."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from ai_workspace.common.server.database import Connection
from workspace_memory import references
from workspace_memory.model.event import Body, Event, digest_of
from workspace_memory.store import derived as state


def closing_event(
    connection: Connection, note: Event, closing: Mapping[str, Sequence[str]], *, until: datetime | None = None
) -> Event | None:
    """An event of its own, named by its content: two servers may resolve the same text to different items.

    Items from after `until` stay open: an old log cannot have meant them.
    """
    topic = state.topic_named(connection, note.topic)
    key = topic.key if topic else note.topic
    body: Body = {}
    for name, named in closing.items():
        resolved = references.resolve(connection, key, named, references.CLOSED_BY[name], with_candidates=False)
        if ids := sorted({item.id for item in resolved.items if until is None or item.at <= until}):
            body[name] = ids
        if missed := [miss.text for miss in resolved.misses if not miss.state]:
            body.setdefault("lists", {})[f"unmatched_{name}"] = missed
    if not body:
        return None
    id = digest_of([note.id, body])[:24]
    return Event.create("note", note.at, note.topic, note.by, body | {"explicit": True}, id=id, session=note.session)
