"""Reads of the derived tables that several features share."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, LiteralString

from psycopg.rows import args_row

from ai_workspace.api.errors import NotFound
from ai_workspace.api.names import compact, topic_key
from ai_workspace.common.server.database import Connection, one
from workspace_memory.model.handoffs import Handoff
from workspace_memory.model.items import Item
from workspace_memory.model.summary import Summary
from workspace_memory.store import events

Values = Sequence[Any] | Mapping[str, Any]

# The column `items.topic` holds a shelf. This gives the topic's key of today.
TOPIC: LiteralString = "(SELECT key FROM topics WHERE shelf = topic) AS topic"
ITEM_COLUMNS: LiteralString = (
    f"id, event, {TOPIC}, kind, position, text, wording, at, by, evidence, state, ended_at, ended_by, "
    "branch, due, kept_at, overwrote"
)
HANDOFF_COLUMNS: LiteralString = (
    "id, topic, at, sender, recipient, type, priority, summary, requires, reply_to, "
    "state, claim, claimed_by, claimed_at, claim_session"
)
# The condition of the index items_latest.
IS_PASSING: LiteralString = "kind IN ('status', 'next') AND state NOT IN ('retracted', 'replaced')"


def select_items(connection: Connection, statement: LiteralString, values: Values) -> list[Item]:
    """The statement selects ITEM_COLUMNS."""
    return connection.cursor(row_factory=args_row(Item), binary=True).execute(statement, values).fetchall()


def select_summaries(connection: Connection, rest: LiteralString, values: Values) -> list[Summary]:
    rows = connection.execute(f"SELECT summary::text FROM topics {rest}", values)
    return [Summary.model_validate_json(row["summary"]) for row in rows]


def select_handoffs(connection: Connection, where: LiteralString, values: Values) -> list[Handoff]:
    cursor = connection.cursor(row_factory=args_row(Handoff), binary=True)
    return cursor.execute(f"SELECT {HANDOFF_COLUMNS} FROM handoffs WHERE {where}", values).fetchall()


def topic_keyed(connection: Connection, key: str) -> Summary | None:
    """By a key that it has or had, even if all of it was forgotten."""
    found = select_summaries(connection, "WHERE key = (SELECT topic FROM names WHERE key = %s)", [key])
    return found[0] if found else None


def filing(connection: Connection, name: str) -> tuple[str, Summary | None]:
    """The key that a write to this name goes under, and the topic that it leads to.

    The exact key wins, then one that differs only in spacing, then the one that format 1 gave this name.
    """
    key = topic_key(name)
    row = connection.execute(
        """SELECT named.key, summary::text FROM (
               SELECT key, topic, key = %(key)s AS is_exact, true AS is_own FROM names WHERE compact = %(compact)s
               UNION ALL SELECT topic, topic, false, false FROM spellings WHERE compact = %(compact)s) AS named
           JOIN topics ON topics.key = named.topic WHERE is_exact OR updated IS NOT NULL
           ORDER BY updated IS NULL, NOT is_exact, NOT is_own, named.key LIMIT 1""",
        {"key": key, "compact": compact(key)},
    ).fetchone()
    return (row["key"], Summary.model_validate_json(row["summary"])) if row else (key, None)


def topic_named(connection: Connection, name: str) -> Summary | None:
    return filing(connection, name)[1]


def existing_topic(connection: Connection, name: str, field: str = "topic") -> Summary:
    topic = topic_named(connection, name)
    if topic is None or not topic.has_text:
        raise NotFound("No topic has this name. workspace_topics lists them.", field=field)
    return topic


def topics_with_keys(connection: Connection, keys: Collection[str]) -> dict[str, Summary]:
    return {topic.key: topic for topic in select_summaries(connection, "WHERE key = ANY(%s)", [list(keys)])}


def all_names(connection: Connection) -> dict[str, str]:
    """Each name of a topic that holds anything, made compact, and the topic's key."""
    cursor = connection.execute(
        """SELECT json_object_agg(compact, topic ORDER BY updated) AS names
           FROM names JOIN topics ON topics.key = topic WHERE updated IS NOT NULL"""
    )
    return one(cursor)["names"] or {}


def items_with_ids(connection: Connection, ids: Collection[str]) -> list[Item]:
    statement = f"""SELECT {ITEM_COLUMNS} FROM unnest(%s::text[]) AS wanted JOIN items ON number = item_number(wanted)
                    WHERE text <> ''"""
    return select_items(connection, statement, [list(set(ids))]) if ids else []


def topics_of_items(connection: Connection, ids: Collection[str]) -> dict[str, str]:
    """By the id of each item's event. The places of forgotten items count too."""
    statement = f"SELECT event, {TOPIC} FROM unnest(%s::text[]) AS wanted JOIN items ON number = item_number(wanted)"
    return {row["event"]: row["topic"] for row in connection.execute(statement, [list(ids)])} if ids else {}


def refined_items(connection: Connection, ids: Collection[str]) -> dict[str, Item]:
    """For their text. Their state here may follow from events that are not published."""
    items = items_with_ids(connection, ids)
    refined = events.refined_among(connection, {item.event for item in items})
    return {item.id: item for item in items if item.event in refined}


def latest_of_branch(connection: Connection, topic: str, branch: str) -> list[Item]:
    """Its newest status and next step, whatever became of them."""
    statement = f"""
        SELECT latest.* FROM unnest(ARRAY['status', 'next']) AS wanted, LATERAL (
            SELECT {ITEM_COLUMNS} FROM items
            WHERE topic = shelf_of(%s) AND kind = wanted AND branch = %s AND {IS_PASSING}
            ORDER BY at DESC, event DESC FETCH FIRST 1 ROW WITH TIES) AS latest"""
    return select_items(connection, statement, [topic, branch])


def items_worded(connection: Connection, topic: str, wordings: Collection[str]) -> list[Item]:
    statement = f"SELECT {ITEM_COLUMNS} FROM items WHERE topic = shelf_of(%s) AND wording = ANY(%s)"
    return select_items(connection, statement, [topic, list(wordings)])


def listed_items(connection: Connection, topic: str, kinds: Collection[str], limit: int) -> list[Item]:
    """The newest current items of each kind."""
    statement = f"""
        SELECT newest.* FROM unnest(%s::text[]) AS wanted, LATERAL (
            SELECT {ITEM_COLUMNS} FROM items WHERE topic = shelf_of(%s) AND kind = wanted AND listed
            ORDER BY at DESC, event DESC, position LIMIT %s) AS newest"""
    return select_items(connection, statement, [list(kinds), topic, limit])
