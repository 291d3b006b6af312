"""One id that holds two events. The repository's keeps it, and what was done to this server's follows that one."""

from collections.abc import Iterable, Iterator, Sequence

from ai_workspace.common.server.database import Connection
from workspace_memory.model.bodies import Forget, Note, Retract, Undo
from workspace_memory.model.event import Event, digest_of
from workspace_memory.model.fold import by_target
from workspace_memory.model.items import items_of
from workspace_memory.store import events


def note_arrivals(connection: Connection, arrived: Iterable[Event]) -> None:
    """What comes from the repository and names an item means the repository's copy of it."""
    if ids := [event.id for event in arrived if event.targets]:
        connection.execute("INSERT INTO arrivals SELECT unnest(%s::text[]) ON CONFLICT DO NOTHING", [ids])


def done_here_to(connection: Connection, ours: Event) -> list[Event]:
    """Without the tombstones. They cannot be taken back, and the other copy may well hold the same words."""
    touching = [event for event in events.touching(connection, ours.item_ids()) if not isinstance(event.body, Forget)]
    rows = connection.execute("SELECT event FROM arrivals WHERE event = ANY(%s)", [[event.id for event in touching]])
    arrived = {row["event"] for row in rows}
    return [event for event in touching if event.id not in arrived]


def under_a_new_id(ours: Event, done_here: Sequence[Event]) -> Iterator[Event]:
    """The copy's items have new ids, and what was closed under the old ones must stay closed."""
    id = digest_of(["kept", ours.digest])[:24]
    yield (kept := Event.create(ours.body, ours.at, ours.topic, ours.by, id=id, session=ours.session))
    new_ids = dict(zip(ours.item_ids(), kept.item_ids(), strict=True))
    for item in items_of(ours, ours.topic, by_target(done_here)):
        if item.text and item.ended_at and item.ended_by:
            ids = [new_ids[item.id]]
            body = {"done": Note(done=ids), "replaced": Note(replaces=ids)}.get(item.state, Retract(items=ids))
            yield Event.create(body, item.ended_at, kept.topic, item.ended_by, id=digest_of(["ended", *ids])[:24])


def taken_back(ours: Event, theirs: Event, done_here: Sequence[Event]) -> Iterator[Event]:
    """Nobody here has closed or pinned what the repository's copy says in the same place."""
    other_text = {slot.id for slot in set(theirs.slots()) - set(ours.slots())}
    for event in done_here:
        if not isinstance(event.body, Undo) and (ids := sorted(other_text.intersection(event.targets))):
            id = digest_of(["taken back", event.id, theirs.digest])[:24]
            yield Event.create(Undo(items=ids, undoes=event.id), event.at, theirs.topic, event.by, id=id)
