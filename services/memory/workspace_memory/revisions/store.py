"""The few events of a topic that a forget has to look at."""

from collections.abc import Collection

from ai_workspace.common.server.database import Connection
from workspace_memory.model.bodies import summary_id
from workspace_memory.model.event import Event
from workspace_memory.store import events

# Python takes these for other letters too when it ignores case, as in İstanbul.
_HAS_MORE_CASES = "iks"


def with_other_text(connection: Connection, topic: str) -> list[Event]:
    return events.select(connection, f"{events.HAS_OTHER_TEXT} AND {events.UNDER_ANY_NAME}", topic)


def with_wordings(connection: Connection, topic: str, wordings: Collection[str]) -> list[Event]:
    holders = "SELECT event FROM items WHERE topic = shelf_of(%s) AND wording = ANY(%s)"
    return events.select(connection, f"id = ANY(ARRAY({holders}))", topic, list(wordings))


def answers_to(connection: Connection, some: Collection[Event]) -> list[Event]:
    """What was said on claiming or closing the handoffs among them."""
    return events.touching(connection, [summary_id(event.id) for event in some if event.type == "handoff"])


def perhaps_quoting(connection: Connection, topic: str, texts: Collection[str]) -> list[Event]:
    """No quotation may be missed, and the index of terms would miss some. So Postgres skims all the topic's items."""
    if not texts:
        return []
    holders = """SELECT event FROM items WHERE topic = shelf_of(%s) AND lower(text COLLATE "C") LIKE ANY(%s)"""
    return events.select(connection, f"id = ANY(ARRAY({holders}))", topic, [*map(_loose_pattern, texts)])


def _loose_pattern(text: str) -> str:
    """For LIKE. It matches the text in any case and with any spacing, and a little more."""
    return "%".join(["", *("".join(map(_pattern_of, word)) for word in text.split()), ""])


def _pattern_of(character: str) -> str:
    lower = character.lower()
    if character.isascii():
        return "_" if lower in _HAS_MORE_CASES or character in "%\\" else lower
    return character if lower == character.upper() == character else "_"
