from collections.abc import Collection
from datetime import date

from ai_workspace.common.server.database import Connection
from workspace_memory.context import Context
from workspace_memory.model.bodies import Note
from workspace_memory.model.event import Event
from workspace_memory.model.kinds import PASSING
from workspace_memory.model.summary import Summary
from workspace_memory.store.derived import IS_PASSING
from workspace_memory.store.ledger import WRONG_CLOCK


def open_deadlines(connection: Connection, topic: str, wordings: list[str]) -> dict[str, date]:
    """By wording."""
    statement = """SELECT wording, due FROM unnest(%s::text[]) AS wanted, LATERAL (
                       SELECT * FROM items WHERE topic = shelf_of(%s) AND wording = wanted OFFSET 0) AS same
                   WHERE listed AND due IS NOT NULL"""
    return {row["wording"]: row["due"] for row in connection.execute(statement, [wordings, topic])}


def from_a_wrong_clock(context: Context, topic: Summary | None, branch: str, kinds: Collection[str]) -> list[str]:
    """Statuses and next steps that are dated in the future, and would outlast every new one unless it replaced them."""
    if not kinds or not topic or not topic.latest or topic.latest <= context.now + WRONG_CLOCK:
        return []
    rows = context.connection.execute(
        f"""SELECT id FROM items
            WHERE topic = shelf_of(%s) AND kind = ANY(%s) AND branch = %s AND at > %s AND {IS_PASSING}""",
        [topic.key, list(kinds), branch, context.now],
    )
    return sorted(row["id"] for row in rows)


def superseded_kinds(connection: Connection, topic: str, event: Event) -> list[str]:
    """Which of the event's status and next step its branch has a later one of."""
    assert isinstance(event.body, Note)
    rows = connection.execute(
        f"""SELECT wanted FROM unnest(%s::text[]) AS wanted, LATERAL (
               SELECT FROM items WHERE topic = shelf_of(%s) AND kind = wanted AND branch = %s AND {IS_PASSING}
                 AND (at, event) > (%s, %s) AND id <> ALL(%s) LIMIT 1) AS later""",
        [
            [kind for kind in PASSING if kind in event.lists],
            *(topic, event.body.branch or "", event.at, event.id, event.body.replaces),
        ],
    )
    return [row["wanted"] for row in rows]
