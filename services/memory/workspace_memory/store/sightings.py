"""How far each agent has seen each branch's status. It is this server's own knowledge, and not in the ledger."""

from collections.abc import Collection
from datetime import datetime

from ai_workspace.common.server.database import Connection
from workspace_memory.model.items import Item


def seen_until(connection: Connection, agent: str, topic: str, branch: str) -> datetime | None:
    statement = "SELECT at FROM sightings WHERE agent = %s AND topic = %s AND branch = %s"
    row = connection.execute(statement, [agent, topic, branch]).fetchone()
    return row["at"] if row else None


def record(connection: Connection, agent: str, statuses: Collection[Item]) -> None:
    """Seeing the same again writes nothing. A sighting that a crash loses only shows a status once more."""
    connection.execute(
        """INSERT INTO sightings
           SELECT %(agent)s, topic, branch, max(at)
           FROM unnest(%(topics)s::text[], %(branches)s::text[], %(times)s::timestamptz[]) AS seen (topic, branch, at),
                set_config('synchronous_commit', 'off', true)
           WHERE NOT EXISTS (SELECT FROM sightings WHERE agent = %(agent)s AND topic = seen.topic
                                                     AND branch = seen.branch AND at >= seen.at)
           GROUP BY topic, branch ORDER BY topic, branch
           ON CONFLICT (agent, topic, branch) DO UPDATE SET at = greatest(sightings.at, excluded.at)""",
        {
            "agent": agent,
            "topics": [item.topic for item in statuses],
            "branches": [item.branch for item in statuses],
            "times": [item.at for item in statuses],
        },
    )
