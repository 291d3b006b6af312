from collections.abc import Collection

from ai_workspace.common.server.database import Connection
from workspace_memory.model.event import Event
from workspace_memory.model.items import Item
from workspace_memory.store.derived import ITEM_COLUMNS, select_items


def decisions_sharing(connection: Connection, topic: str, terms: Collection[str], limit: int) -> list[Item]:
    """The topic's current decisions that have the most of these terms, among each term's newest 100."""
    statement = f"""
        SELECT {ITEM_COLUMNS} FROM (
            SELECT item, count(*) AS shared, max(at) AS newest FROM unnest(%(terms)s::text[]) AS wanted, LATERAL (
                SELECT item, at FROM postings
                WHERE topic = hashtextextended(%(topic)s, 0) AND term = wanted AND is_decision
                ORDER BY at DESC LIMIT 100) AS hit
            GROUP BY item ORDER BY shared DESC, newest DESC
        ) AS ranked, LATERAL (SELECT * FROM items WHERE number = item AND listed OFFSET 0) AS decision
        ORDER BY shared DESC, newest DESC LIMIT %(limit)s"""
    return select_items(connection, statement, {"terms": list(terms), "topic": topic, "limit": limit})


def superseded_kinds(connection: Connection, topic: str, event: Event) -> list[str]:
    """Which of the event's status and next step the topic has a later one of."""
    rows = connection.execute(
        """SELECT wanted FROM unnest(%s::text[]) AS wanted, LATERAL (
               SELECT FROM items
               WHERE topic = %s AND kind = wanted AND kind IN ('status', 'next') AND state <> 'retracted'
                 AND (at, event) > (%s, %s) LIMIT 1) AS later""",
        [[kind for kind in ("status", "next") if kind in event.lists], topic, event.at, event.id],
    )
    return [row["wanted"] for row in rows]
