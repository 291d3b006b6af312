"""What promotion reads: never the events that no rule can promote, nor topics in which nothing has happened."""

from typing import LiteralString

from ai_workspace.common.server.database import Connection
from workspace_memory.model.event import Event
from workspace_memory.store import events as ledger

# It must take in all that promotion.py can promote, and be the condition of the index events_promotable.
_PROMOTABLE: LiteralString = """NOT refined AND (type <> 'note' OR targets <> '{}' OR body ? 'explicit'
    OR body -> 'lists' ?| '{decisions,todo}' OR body ? 'repo' AND body -> 'lists' ? 'status')"""


def promotable(connection: Connection, topic: str) -> list[Event]:
    return ledger.select(connection, f"{_PROMOTABLE} AND {ledger.UNDER_ANY_NAME}", topic)


def unjudged_topics(connection: Connection) -> list[str]:
    """Those with an event that was written, promoted or blanked since the last tick."""
    rows = connection.execute(
        """WITH changed AS MATERIALIZED (SELECT topic FROM events WHERE change > (SELECT change FROM judged))
           SELECT DISTINCT names.topic FROM changed, LATERAL (
               SELECT topic FROM names WHERE key = changed.topic OFFSET 0) AS names"""
    )
    return [row["topic"] for row in rows]


def mark_judged(connection: Connection, change: int) -> None:
    connection.execute("UPDATE judged SET change = %(change)s WHERE change < %(change)s", {"change": change})
