from collections.abc import Sequence
from datetime import datetime
from typing import LiteralString

from psycopg.rows import DictRow

from ai_workspace.common.server.database import Connection, one
from workspace_memory.model.bodies import Unmerge
from workspace_memory.model.event import Event
from workspace_memory.model.handoffs import Handoff
from workspace_memory.model.items import Item
from workspace_memory.store import events as ledger
from workspace_memory.store.derived import ITEM_COLUMNS, select_handoffs, select_items

_ARCHIVED: LiteralString = "topic IN (SELECT key FROM topics WHERE stage = 'archive')"


def writes_by_day(connection: Connection, bounds: Sequence[datetime]) -> list[DictRow]:
    """`day` counts from 1. The bounds come from Python, as Postgres may not know the time zone."""
    return connection.execute(
        """SELECT width_bucket(at, %s::timestamptz[]) AS day, by, count(*) FROM events
           WHERE at >= %s AND at < %s AND type IN ('note', 'handoff') GROUP BY 1, 2""",
        [list(bounds), bounds[0], bounds[-1]],
    ).fetchall()


def events_page(connection: Connection, topic: str, offset: int, limit: int) -> tuple[list[Event], int]:
    total = one(connection.execute(f"SELECT count(*) FROM events WHERE {ledger.UNDER_ANY_NAME}", [topic]))["count"]
    where = f"{ledger.UNDER_ANY_NAME} ORDER BY at DESC, id DESC OFFSET %s LIMIT %s"
    return ledger.select(connection, where, topic, offset, limit), total


def replacing_events(connection: Connection, topic: str) -> list[Event]:
    return ledger.select(connection, f"{ledger.UNDER_ANY_NAME} AND body ? 'replaces'", topic)


def listed_page(connection: Connection, topic: str, kind: str, offset: int, limit: int) -> tuple[list[Item], int]:
    source: LiteralString = "FROM items WHERE topic = %s AND kind = %s AND listed"
    total = one(connection.execute(f"SELECT count(*) {source}", [topic, kind]))["count"]
    statement = f"SELECT {ITEM_COLUMNS} {source} ORDER BY at DESC, event DESC, position OFFSET %s LIMIT %s"
    return select_items(connection, statement, [topic, kind, offset, limit]), total


def decisions_with_evidence(connection: Connection, topic: str | None, limit: int) -> list[Item]:
    which: LiteralString = "topic = %(topic)s" if topic else f"NOT {_ARCHIVED}"
    statement = f"""SELECT {ITEM_COLUMNS} FROM items
                    WHERE {which} AND listed AND kind IN ('decision', 'rule') AND jsonb_typeof(evidence) = 'array'
                    ORDER BY at DESC, event DESC, position LIMIT %(limit)s"""
    return select_items(connection, statement, {"topic": topic, "limit": limit})


def doubted_items(connection: Connection, limit: int) -> list[Item]:
    statement = f"""
        SELECT {ITEM_COLUMNS} FROM (
            SELECT item, max((SELECT at FROM items WHERE number = item_number(later))) AS raised
            FROM doubts GROUP BY item
        ) AS doubt JOIN items ON number = item_number(item)
        WHERE listed AND kind <> 'preference' AND raised > coalesce(kept_at, at) AND NOT {_ARCHIVED}
        ORDER BY raised DESC, id LIMIT %s"""
    return select_items(connection, statement, [limit])


def merged_into(connection: Connection, topic: str) -> list[str]:
    merges = ledger.select(connection, f"type IN ('rename', 'merge', 'unmerge') AND {ledger.UNDER_ANY_NAME}", topic)
    undone = {id for event in merges if isinstance(event.body, Unmerge) for id in event.body.undoes}
    return sorted({event.topic for event in merges if event.type == "merge" and event.id not in undone} - {topic})


def handoffs(connection: Connection, topic: str | None) -> list[Handoff]:
    """All of one topic's, or those that wait in any."""
    if topic:
        return select_handoffs(connection, "topic = %s", [topic])
    return select_handoffs(connection, f"state IN ('open', 'claimed') AND NOT {_ARCHIVED}", [])
