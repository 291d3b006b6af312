"""The doubts and the twins. They name items and topics by id and key only, so a forget has nothing to erase here."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from psycopg.rows import tuple_row

from ai_workspace.common.server.database import Connection
from workspace_memory.model.event import Event
from workspace_memory.model.items import Item
from workspace_memory.model.summary import Summary
from workspace_memory.store import derived, events
from workspace_memory.store.derived import ITEM_COLUMNS


def waiting(connection: Connection, after: str, limit: int) -> list[Event]:
    where = "id IN (SELECT event FROM unreviewed WHERE event > %s ORDER BY event LIMIT %s) ORDER BY id"
    return events.select(connection, where, after, limit)


def queue_after(connection: Connection, joining: Event) -> None:
    """Puts in the place of a merge or an unmerge the notes that have other items to be compared with now.

    Those from before a second of its keys was written to had none.
    """
    connection.execute(
        """WITH own AS (SELECT other.key FROM names JOIN names AS other USING (topic) WHERE names.key = ANY(%s)),
                starts AS (SELECT (SELECT min(at) FROM events WHERE topic = key) AS at FROM (SELECT DISTINCT * FROM own)
                           AS keys ORDER BY 1 OFFSET 1 LIMIT 1),
                done AS (DELETE FROM unreviewed WHERE event = %s)
           INSERT INTO unreviewed SELECT id FROM events
           WHERE type = 'note' AND topic IN (TABLE own) AND at >= (TABLE starts) ORDER BY id ON CONFLICT DO NOTHING""",
        [list(joining.keys), joining.id],
    )


def save(
    connection: Connection, event: Event, claims: Sequence[Item], doubts: Sequence[tuple[Item, Item]], *, is_final: bool
) -> None:
    """Replaces what was thought of these claims before. Each doubt is an item and the claim against it.

    A review that a crash loses is still queued, so this does not wait for the disk.
    """
    connection.execute(
        """WITH new AS (SELECT * FROM unnest(%(items)s::text[], %(later)s::text[]) AS new (item, later)),
                stale AS (DELETE FROM doubts WHERE later = ANY(%(claims)s) AND (item, later) NOT IN (TABLE new)),
                added AS (INSERT INTO doubts TABLE new ON CONFLICT DO NOTHING),
                done AS (DELETE FROM unreviewed WHERE event = %(event)s AND %(is_final)s)
           SELECT set_config('synchronous_commit', 'off', true)""",
        {
            "items": [item.id for item, _ in doubts],
            "later": [claim.id for _, claim in doubts],
            "claims": [claim.id for claim in claims],
            "event": event.id,
            "is_final": is_final,
        },
    )


def later_notes(connection: Connection, items: Iterable[Item], until: datetime | None) -> dict[str, Item]:
    """By item id, the newest note against it that was neither retracted nor answered by a `keep`."""
    doubtable = {item.id: item for item in items if item.state == "current"}
    if not doubtable:
        return {}
    statement = f"""
        SELECT doubted, note.* FROM unnest(%s::text[]) AS doubted, LATERAL (
            SELECT later FROM doubts WHERE item = doubted OFFSET 0) AS doubt, LATERAL (
            SELECT {ITEM_COLUMNS} FROM items WHERE number = item_number(later) OFFSET 0) AS note
        WHERE state <> 'retracted' AND text <> '' AND at <= coalesce(%s::timestamptz, 'infinity') ORDER BY at, id"""
    rows = connection.cursor(row_factory=tuple_row, binary=True).execute(statement, [list(doubtable), until])
    pairs = ((doubtable[row[0]], Item._make(row[1:])) for row in rows.fetchall())
    return {item.id: note for item, note in pairs if note.topic == item.topic and note.at > (item.kept_at or item.at)}


def save_twins(connection: Connection, topic: str, others: Collection[str]) -> None:
    connection.execute(
        """INSERT INTO twins SELECT pair.* FROM unnest(%(others)s::text[]) AS other,
           LATERAL (VALUES (%(topic)s, other), (other, %(topic)s)) AS pair ON CONFLICT DO NOTHING""",
        {"topic": topic, "others": list(others)},
    )


def twins_of(connection: Connection, topics: Sequence[Summary]) -> dict[str, list[str]]:
    """By key, the keys of each topic's likely twins that were neither merged with it nor kept apart."""
    rows = connection.execute(
        """SELECT own.topic, theirs.topic AS other, own.key AS own_key, theirs.key AS their_key
           FROM names AS own JOIN twins ON twins.topic = own.key JOIN names AS theirs ON theirs.key = twins.other
           WHERE own.topic = ANY(%s) AND theirs.topic <> own.topic ORDER BY theirs.topic""",
        [[topic.key for topic in topics]],
    ).fetchall()
    if not rows:
        return {}
    known = {topic.key: topic for topic in topics} | derived.topics_with_keys(
        connection, {row["other"] for row in rows}
    )
    twins: dict[str, list[str]] = {topic.key: [] for topic in topics}
    for row in rows:
        own, other = known[row["topic"]], known[row["other"]]
        is_apart = {other.key, row["their_key"]} & {*own.apart} or {own.key, row["own_key"]} & {*other.apart}
        if other.has_text and not is_apart and other.key not in twins[own.key]:
            twins[own.key].append(other.key)
    return twins
