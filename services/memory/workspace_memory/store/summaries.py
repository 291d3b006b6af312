"""Corrects a topic's summary from a few of its events, where folding them all would take as long as its history.

Adding one of the topic's events to its summary again changes nothing. So a field is put right by emptying it, and
adding events among which are those that decide it.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import LiteralString

from ai_workspace.common.server.database import Connection
from workspace_memory.model.event import Event
from workspace_memory.model.summary import Summary
from workspace_memory.store import events

_HAS_TEXT: LiteralString = """body @? '$.lists.*[*] ? (@.type() == "string")'"""
_IS_WRITTEN: LiteralString = f"type IN ('note', 'handoff') AND {_HAS_TEXT}"
_SAYS_SOMETHING: LiteralString = f"type <> 'forget' AND (targets <> '{{}}' OR {_HAS_TEXT})"


def _has(*lists: LiteralString) -> LiteralString:
    return " OR ".join(f"""body @? '$.lists.{name}[*] ? (@.type() == "string")'""" for name in lists)


# The newest event that meets the condition decides the field.
_DECIDED_BY: dict[str, LiteralString] = {
    "written": _SAYS_SOMETHING,
    "updated": _SAYS_SOMETHING,
    "has_text": _HAS_TEXT,
    "has_handoff": _has("summary"),
    "has_todo": _has("todo"),
    "has_decision": _has("decisions", "rules"),
    "business": f"body ? 'business' AND {_HAS_TEXT}",
    "last_repo": f"body ? 'repo' AND {_HAS_TEXT}",
}


def of_events(key: str, some: Iterable[Event]) -> Summary:
    summary = Summary(key=key)
    for event in some:
        summary.add(event)
    return summary


def rekeyed(connection: Connection, topic: Summary, key: str, joining: Iterable[Event]) -> Summary:
    """The topic under another key, with more events. `joining` has all of its renames."""
    blank = Summary(key=key)
    summary = topic.model_copy(update={"key": key, "first_name": blank.first_name, "last_rename": blank.last_rename})
    for event in (*joining, *events.oldest(connection, [key], _IS_WRITTEN)):
        summary.add(event)
    return summary


def after_erasure(connection: Connection, topic: Summary, before: Sequence[Event], after: Sequence[Event]) -> Summary:
    """`before` and `after` are the events that lost text. The ledger has them as they are after."""
    had, has, blank = of_events(topic.key, before), of_events(topic.key, after), Summary(key=topic.key)
    lost = [name for name, value in had if value != getattr(has, name)]
    # Only the first few of these are kept, and most events have none of them.
    for name in {"sessions", "links"}.intersection(lost):
        if set(getattr(had, name)).isdisjoint(getattr(topic, name)):
            lost.remove(name)
    keys = events.keys_of(connection, topic.key) if lost else []
    summary = topic.model_copy(deep=True)
    for name in lost:
        if isinstance(entries := getattr(summary, name), dict):
            setattr(summary, name, {each: at for each, at in entries.items() if each not in getattr(had, name)})
        else:
            setattr(summary, name, getattr(blank, name))
    for name in lost:
        for event in _deciding(connection, keys, name, had):
            summary.add(event)
    return summary


def _deciding(connection: Connection, keys: Collection[str], field: str, had: Summary) -> Iterator[Event]:
    match field:
        case "writers":
            for writer in had.writers:
                yield from events.newest(connection, keys, f"by = %s AND {_SAYS_SOMETHING}", writer)
        case "branches":
            for branch in had.branches:
                yield from events.newest(connection, keys, f"body ->> 'branch' = %s AND {_HAS_TEXT}", branch)
        case "first_name":
            yield from events.oldest(connection, [had.key], _IS_WRITTEN)
        case "sessions":
            yield from events.one_for_each(connection, keys, "session", f"type = 'note' AND {_HAS_TEXT}", limit=2)
        case "links":
            yield from events.one_for_each(connection, keys, "body -> 'lists' -> 'links'", _has("links"))
        case "spellings":
            naming = "body ->> 'name', coalesce(body ->> 'into', topic)"
            yield from events.one_for_each(connection, keys, naming, f"type = 'rename' OR {_IS_WRITTEN}")
        case _:
            yield from events.newest(connection, keys, _DECIDED_BY[field])
