from collections.abc import Collection, Iterable
from typing import Any, LiteralString, NamedTuple

from psycopg.rows import kwargs_row
from psycopg.types.json import Jsonb

from ai_workspace.common.server.database import Connection, one
from workspace_memory.model.bodies import BODIES
from workspace_memory.model.event import Event

# A topic's events, under all the names that it has had.
UNDER_ANY_NAME: LiteralString = "topic IN (SELECT key FROM names WHERE topic = %s)"
# The same, for a statement with named values.
OF_THE_TOPIC: LiteralString = "topic = ANY(ARRAY(SELECT key FROM names WHERE topic = %(topic)s))"
# The condition of the index events_by_other_text.
HAS_OTHER_TEXT: LiteralString = "body -> 'lists' ?| '{content,action_items}'"


class Answered(NamedTuple):
    """How a request was answered before."""

    fingerprint: str
    event: Event


def _event(*, type: str, body: dict[str, Any], **fields: Any) -> Event:
    # It was validated on its way in. One that was damaged since must still load, for `verify` to report it.
    return Event(**fields, body=BODIES[type].model_construct(**body))


def _row(event: Event) -> dict[str, object]:
    return vars(event) | {"type": event.type, "body": Jsonb(event.body.stored()), "targets": event.targets}


def select(connection: Connection, where: LiteralString, *values: object) -> list[Event]:
    cursor = connection.cursor(row_factory=kwargs_row(_event))
    columns = "id, version, digest, type, at, topic, by, session, body"
    return cursor.execute(f"SELECT {columns} FROM events WHERE {where}", values).fetchall()


def get(connection: Connection, event_id: str) -> Event | None:
    return next(iter(select(connection, "id = %s", event_id)), None)


def with_ids(connection: Connection, ids: Collection[str]) -> list[Event]:
    return select(connection, "id = ANY(%s)", list(ids))


def under_keys(connection: Connection, keys: Collection[str]) -> list[Event]:
    return select(connection, "topic = ANY(%s) ORDER BY at, id", list(keys))


def of_topic(connection: Connection, topic: str) -> list[Event]:
    return select(connection, f"{UNDER_ANY_NAME} ORDER BY at, id", topic)


def keys_of(connection: Connection, topic: str) -> list[str]:
    return [row["key"] for row in connection.execute("SELECT key FROM names WHERE topic = %s", [topic])]


def newest(connection: Connection, keys: Collection[str], where: LiteralString, *values: object) -> list[Event]:
    """Under each key, the newest that meet the condition."""
    return _at_one_end(connection, keys, where, "DESC", *values)


def oldest(connection: Connection, keys: Collection[str], where: LiteralString) -> list[Event]:
    return _at_one_end(connection, keys, where, "ASC")


def _at_one_end(
    connection: Connection, keys: Collection[str], where: LiteralString, order: LiteralString, *values: object
) -> list[Event]:
    ids = f"""SELECT id FROM unnest(%s::text[]) AS key, LATERAL (
        SELECT id FROM events WHERE topic = key AND ({where}) ORDER BY at {order} FETCH FIRST 1 ROW WITH TIES) AS one"""
    return select(connection, f"id = ANY(ARRAY({ids}))", list(keys), *values)


def one_for_each(
    connection: Connection, keys: Collection[str], value: LiteralString, where: LiteralString, limit: int | None = None
) -> list[Event]:
    """For the lowest values of an expression. It reads every event under these keys."""
    ids = f"SELECT DISTINCT ON ({value}) id FROM events WHERE topic = ANY(%s) AND ({where}) ORDER BY {value} LIMIT %s"
    return select(connection, f"id = ANY(ARRAY({ids}))", list(keys), limit)


def has_refined(connection: Connection, topic: str) -> bool:
    return bool(connection.execute(f"SELECT FROM events WHERE refined AND {UNDER_ANY_NAME} LIMIT 1", [topic]).rowcount)


def touching(connection: Connection, item_ids: Collection[str]) -> list[Event]:
    return select(connection, "targets && %s::text[]", list(item_ids)) if item_ids else []


def with_other_text(connection: Connection, ids: Collection[str]) -> list[Event]:
    """Those that have or had text with one of these ids that is no item."""
    where = f"{HAS_OTHER_TEXT} AND other_text_ids(id, body) && %s::text[]"
    return select(connection, where, list(ids)) if ids else []


def naming(connection: Connection) -> list[Event]:
    return select(connection, "type IN ('rename', 'merge', 'unmerge')")


def newest_checkpoint(connection: Connection, session: str) -> Event | None:
    where = "session = %s AND body ? 'source' ORDER BY at DESC, id DESC LIMIT 1"
    return next(iter(select(connection, where, session)), None)


def insert(connection: Connection, events: Iterable[Event], *, refined: bool) -> None:
    for event in events:
        connection.execute(
            """WITH queued AS (INSERT INTO unreviewed SELECT %(id)s WHERE %(type)s IN ('note', 'merge', 'unmerge')
                               ON CONFLICT DO NOTHING)
               INSERT INTO events (id, version, digest, type, at, topic, by, session, body, targets, refined)
               VALUES (%(id)s, %(version)s, %(digest)s, %(type)s, %(at)s, %(topic)s, %(by)s, %(session)s, %(body)s,
                       %(targets)s, %(refined)s)""",
            _row(event) | {"refined": refined},
        )


def overwrite_body(connection: Connection, event: Event) -> None:
    connection.execute("UPDATE events SET body = %s WHERE id = %s", [Jsonb(event.body.stored()), event.id])


def replace(connection: Connection, event: Event) -> None:
    """Puts the repository's copy in the place of the one that is held under its id."""
    connection.execute(
        """UPDATE events SET version = %(version)s, digest = %(digest)s, type = %(type)s, at = %(at)s,
               topic = %(topic)s, by = %(by)s, session = %(session)s, body = %(body)s, targets = %(targets)s,
               refined = true
           WHERE id = %(id)s""",
        _row(event),
    )


def publish_again(connection: Connection, ids: Collection[str]) -> None:
    """Any update counts as a change."""
    connection.execute("UPDATE events SET refined = true WHERE id = ANY(%s)", [list(ids)])


def last_change(connection: Connection) -> int:
    return int(one(connection.execute("SELECT coalesce(max(change), 0) AS last FROM events"))["last"])


def settled_change(connection: Connection) -> int:
    """Every change up to this one is visible to a snapshot taken after the call. Later ones may still have gaps."""
    last = last_change(connection)
    return int(one(connection.execute("SELECT least(min(before), %s) AS mark FROM announced_changes", [last]))["mark"])


def refined_among(connection: Connection, ids: Collection[str]) -> set[str]:
    if not ids:
        return set()
    return {row["id"] for row in connection.execute("SELECT id FROM events WHERE id = ANY(%s) AND refined", [[*ids]])}


def mark_refined(connection: Connection, ids: Collection[str]) -> int:
    return connection.execute(
        "UPDATE events SET refined = true WHERE id = ANY(%s) AND NOT refined", [list(ids)]
    ).rowcount


def answered(connection: Connection, key: str) -> Answered | None:
    row = connection.execute("SELECT fingerprint, event FROM receipts WHERE key = %s", [key]).fetchone()
    return Answered(row["fingerprint"], with_ids(connection, [row["event"]])[0]) if row else None


def record_answer(connection: Connection, key: str, fingerprint: str, event: Event) -> None:
    connection.execute("INSERT INTO receipts VALUES (%s, %s, %s) ON CONFLICT DO NOTHING", [key, fingerprint, event.id])
