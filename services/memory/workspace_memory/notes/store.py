from collections.abc import Collection

from ai_workspace.server.database import Connection
from workspace_memory.state.items import Item
from workspace_memory.state.store import ITEM_COLUMNS, select_items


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
