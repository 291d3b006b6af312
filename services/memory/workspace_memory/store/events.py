from collections.abc import Collection, Iterable
from datetime import datetime
from typing import LiteralString, NamedTuple

from psycopg.rows import class_row
from psycopg.types.json import Jsonb

from ai_workspace.common.server.database import Connection
from workspace_memory.model.event import Event

# A topic's events, under all the names that it has had.
UNDER_ANY_NAME: LiteralString = "topic IN (SELECT key FROM names WHERE topic = %s)"


class Answered(NamedTuple):
    """How a request was answered before."""

    fingerprint: str
    event: Event


def select(connection: Connection, where: LiteralString, *values: object) -> list[Event]:
    cursor = connection.cursor(row_factory=class_row(Event))
    columns = "id, version, digest, type, at, topic, by, session, body"
    return cursor.execute(f"SELECT {columns} FROM events WHERE {where}", values).fetchall()


def get(connection: Connection, event_id: str) -> Event | None:
    return next(iter(select(connection, "id = %s", event_id)), None)


def with_ids(connection: Connection, ids: Collection[str]) -> list[Event]:
    return select(connection, "id = ANY(%s)", list(ids))


def under_keys(connection: Connection, keys: Collection[str]) -> list[Event]:
    return select(connection, "topic = ANY(%s) ORDER BY at, id", list(keys))


def of_topic(connection: Connection, topic: str, until: datetime | None = None) -> list[Event]:
    return select(connection, f"{UNDER_ANY_NAME} AND at <= coalesce(%s, at) ORDER BY at, id", topic, until)


def has_refined(connection: Connection, topic: str) -> bool:
    return bool(connection.execute(f"SELECT FROM events WHERE refined AND {UNDER_ANY_NAME} LIMIT 1", [topic]).rowcount)


def touching(connection: Connection, item_ids: Collection[str]) -> list[Event]:
    return select(connection, "targets && %s::text[]", list(item_ids)) if item_ids else []


def with_lists(connection: Connection, names: Collection[str]) -> list[Event]:
    """Reads the whole ledger."""
    return select(connection, "body -> 'lists' ?| %s::text[]", list(names))


def naming(connection: Connection) -> list[Event]:
    return select(connection, "type IN ('rename', 'merge')")


def newest_checkpoint(connection: Connection, session: str) -> Event | None:
    where = "session = %s AND body ? 'source' ORDER BY at DESC, id DESC LIMIT 1"
    return next(iter(select(connection, where, session)), None)


def insert(connection: Connection, events: Iterable[Event], *, refined: bool) -> None:
    for event in events:
        connection.execute(
            """INSERT INTO events (id, version, digest, type, at, topic, by, session, body, targets, refined)
               VALUES (%(id)s, %(version)s, %(digest)s, %(type)s, %(at)s, %(topic)s, %(by)s, %(session)s, %(body)s,
                       %(targets)s, %(refined)s)""",
            vars(event) | {"body": Jsonb(event.body), "targets": event.targets, "refined": refined},
        )


def overwrite_body(connection: Connection, event: Event) -> None:
    connection.execute("UPDATE events SET body = %s WHERE id = %s", [Jsonb(event.body), event.id])


def mark_refined(connection: Connection, ids: Collection[str]) -> int:
    return connection.execute(
        "UPDATE events SET refined = true WHERE id = ANY(%s) AND NOT refined", [list(ids)]
    ).rowcount


def answered(connection: Connection, key: str) -> Answered | None:
    row = connection.execute("SELECT fingerprint, event FROM receipts WHERE key = %s", [key]).fetchone()
    return Answered(row["fingerprint"], with_ids(connection, [row["event"]])[0]) if row else None


def record_answer(connection: Connection, key: str, fingerprint: str, event: Event) -> None:
    connection.execute("INSERT INTO receipts VALUES (%s, %s, %s) ON CONFLICT DO NOTHING", [key, fingerprint, event.id])
