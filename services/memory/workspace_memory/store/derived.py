"""Reads of the derived tables that several features share."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, LiteralString

from psycopg.rows import args_row, class_row

from ai_workspace.api.memory import topic_key
from ai_workspace.common.errors import NotFound
from ai_workspace.common.server.database import Connection
from workspace_memory.model.handoffs import Handoff
from workspace_memory.model.items import Item
from workspace_memory.model.summary import Summary

Values = Sequence[Any] | Mapping[str, Any]

ITEM_COLUMNS: LiteralString = (
    "id, event, topic, kind, position, text, wording, at, by, evidence, state, ended_at, ended_by"
)


def select_items(connection: Connection, statement: LiteralString, values: Values) -> list[Item]:
    """The statement selects ITEM_COLUMNS."""
    return connection.cursor(row_factory=args_row(Item), binary=True).execute(statement, values).fetchall()


def select_summaries(connection: Connection, rest: LiteralString, values: Values) -> list[Summary]:
    rows = connection.execute(f"SELECT summary::text FROM topics {rest}", values)
    return [Summary.model_validate_json(row["summary"]) for row in rows]


def select_handoffs(connection: Connection, where: LiteralString, values: Values) -> list[Handoff]:
    cursor = connection.cursor(row_factory=class_row(Handoff))
    return cursor.execute(f"SELECT * FROM handoffs WHERE {where}", values).fetchall()


def topic_named(connection: Connection, name: str) -> Summary | None:
    """By its name or an earlier one, even if all of it was forgotten."""
    found = select_summaries(connection, "WHERE key = (SELECT topic FROM names WHERE key = %s)", [topic_key(name)])
    return found[0] if found else None


def existing_topic(connection: Connection, name: str, field: str = "topic") -> Summary:
    topic = topic_named(connection, name)
    if topic is None or not topic.has_text:
        raise NotFound("No topic has this name. workspace_topics lists them.", field=field)
    return topic


def topics_with_keys(connection: Connection, keys: Collection[str]) -> dict[str, Summary]:
    return {topic.key: topic for topic in select_summaries(connection, "WHERE key = ANY(%s)", [list(keys)])}


def all_names(connection: Connection) -> dict[str, str]:
    """Each name of a topic that holds anything, without its hyphens, and the topic's key."""
    rows = connection.execute(
        "SELECT compact, topic FROM names JOIN topics ON topics.key = topic WHERE updated IS NOT NULL ORDER BY updated"
    )
    return {row["compact"]: row["topic"] for row in rows}


def items_with_ids(connection: Connection, ids: Collection[str]) -> list[Item]:
    statement = f"SELECT {ITEM_COLUMNS} FROM unnest(%s::text[]) AS wanted JOIN items ON number = item_number(wanted)"
    return select_items(connection, statement, [list(set(ids))]) if ids else []


def items_worded(connection: Connection, topic: str, wordings: Collection[str]) -> list[Item]:
    statement = f"SELECT {ITEM_COLUMNS} FROM items WHERE topic = %s AND wording = ANY(%s)"
    return select_items(connection, statement, [topic, list(wordings)])


def listed_items(connection: Connection, topic: str, kinds: Collection[str], limit: int) -> list[Item]:
    """The newest current items of each kind."""
    statement = f"""
        SELECT newest.* FROM unnest(%s::text[]) AS wanted, LATERAL (
            SELECT {ITEM_COLUMNS} FROM items WHERE topic = %s AND kind = wanted AND listed
            ORDER BY at DESC, event DESC, position LIMIT %s) AS newest"""
    return select_items(connection, statement, [list(kinds), topic, limit])
