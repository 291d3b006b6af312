from collections.abc import Sequence
from datetime import date, datetime
from typing import LiteralString

from psycopg.rows import DictRow

from ai_workspace.api.tokens import OWNER
from ai_workspace.common.server.database import Connection, one
from workspace_memory.model.bodies import PREFERENCES, Unmerge
from workspace_memory.model.event import Event
from workspace_memory.model.handoffs import Handoff
from workspace_memory.model.items import Item
from workspace_memory.store import events as ledger
from workspace_memory.store.derived import IS_PASSING, ITEM_COLUMNS, select_handoffs, select_items

_ARCHIVED: LiteralString = "topic IN (SELECT key FROM topics WHERE stage = 'archive')"
_ITEM_ARCHIVED: LiteralString = "topic IN (SELECT shelf FROM topics WHERE stage = 'archive')"
# Of what one note said, the first of these tell the owner most.
_DEEDS = ["preference", "rule", "done", "decision", "status", "handoff", "failed_approach", "remark", "todo"]
_DEEDS += ["context", "next", "link"]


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
    source: LiteralString = "FROM items WHERE topic = shelf_of(%s) AND kind = %s AND listed"
    total = one(connection.execute(f"SELECT count(*) {source}", [topic, kind]))["count"]
    statement = f"SELECT {ITEM_COLUMNS} {source} ORDER BY at DESC, event DESC, position OFFSET %s LIMIT %s"
    return select_items(connection, statement, [topic, kind, offset, limit]), total


def decisions_with_evidence(connection: Connection, topic: str | None, limit: int) -> list[Item]:
    which: LiteralString = "topic = shelf_of(%(topic)s)" if topic else f"NOT {_ITEM_ARCHIVED}"
    statement = f"""SELECT {ITEM_COLUMNS} FROM items
                    WHERE {which} AND listed AND kind IN ('decision', 'rule') AND jsonb_typeof(evidence) = 'array'
                    ORDER BY at DESC, event DESC, position LIMIT %(limit)s"""
    return select_items(connection, statement, {"topic": topic, "limit": limit})


def doubted_items(connection: Connection, limit: int) -> list[Item]:
    statement = f"""
        SELECT {ITEM_COLUMNS} FROM (
            SELECT item, max((SELECT at FROM items WHERE number = item_number(later))) AS raised
            FROM doubts GROUP BY item
        ) AS doubt, LATERAL (SELECT * FROM items WHERE number = item_number(item) OFFSET 0) AS items
        WHERE raised > coalesce(kept_at, at) AND NOT {_ITEM_ARCHIVED} AND (listed OR kind = 'next' AND state = 'current'
            AND NOT EXISTS (SELECT FROM items AS newer WHERE topic = items.topic AND kind = 'next'
                            AND branch = items.branch AND at > items.at AND {IS_PASSING}))
        ORDER BY raised DESC, id LIMIT %s"""
    return select_items(connection, statement, [limit])


def topics_with_twins(connection: Connection) -> list[str]:
    statement = f"""SELECT DISTINCT topic FROM (SELECT names.topic FROM twins JOIN names ON key = twins.topic) AS named
                    WHERE NOT {_ARCHIVED}"""
    return [row["topic"] for row in connection.execute(statement)]


def due_page(
    connection: Connection, first: date, last: date, offset: int, limit: int, latest_first: bool
) -> tuple[list[Item], int]:
    source: LiteralString = f"FROM items WHERE listed AND due BETWEEN %s AND %s AND NOT {_ITEM_ARCHIVED}"
    total = one(connection.execute(f"SELECT count(*) {source}", [first, last]))["count"]
    order: LiteralString = "due DESC" if latest_first else "due"
    statement = f"SELECT {ITEM_COLUMNS} {source} ORDER BY {order}, at DESC, event, position OFFSET %s LIMIT %s"
    return select_items(connection, statement, [first, last, offset, limit]), total


def work_between(connection: Connection, since: datetime, until: datetime) -> list[DictRow]:
    """For each agent and topic, the latest first: how much it wrote or finished, and the last three of those."""
    statement = """
        SELECT deed.by, key AS topic, max(deed.at) AS at, count(*),
               (array_agg(deed.kind ORDER BY deed.at DESC, rank, position, id))[:3] AS kinds,
               (array_agg(left(text, 300) ORDER BY deed.at DESC, rank, position, id))[:3] AS texts
        FROM topics, LATERAL (
            SELECT * FROM items WHERE topic = shelf AND greatest(at, ended_at) > %(since)s OFFSET 0) AS item, LATERAL (
            VALUES (item.by, item.at, replace(item.kind, '_unlisted', '')),
                   (ended_by, ended_at, CASE WHEN state = 'done' AND item.kind = 'todo' THEN 'done' END)
            ) AS deed (by, at, kind), array_position(%(deeds)s::text[], deed.kind) AS rank
        WHERE (updated > %(since)s OR key = %(preferences)s) AND text <> '' AND state <> 'retracted'
          AND rank IS NOT NULL AND deed.at > %(since)s AND deed.at <= %(until)s AND deed.by <> %(owner)s
        GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"""
    values = {"since": since, "until": until, "deeds": _DEEDS, "preferences": PREFERENCES, "owner": OWNER}
    return connection.execute(statement, values).fetchall()


def merged_into(connection: Connection, topic: str) -> list[str]:
    merges = ledger.select(connection, f"type IN ('rename', 'merge', 'unmerge') AND {ledger.UNDER_ANY_NAME}", topic)
    undone = {id for event in merges if isinstance(event.body, Unmerge) for id in event.body.undoes}
    return sorted({event.topic for event in merges if event.type == "merge" and event.id not in undone} - {topic})


def handoffs(connection: Connection, topic: str | None) -> list[Handoff]:
    """All of one topic's, or those that wait in any."""
    if topic:
        return select_handoffs(connection, "topic = %s", [topic])
    return select_handoffs(connection, f"state IN ('open', 'claimed') AND NOT {_ARCHIVED}", [])
