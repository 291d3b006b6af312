"""A topic goes to the first repository that asks for it. A namesake that asks later gets a topic of its own."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from ai_workspace.api.checkouts import Locate
from ai_workspace.api.names import compact, topic_key
from ai_workspace.common.server.database import Connection
from ai_workspace.sensitive import find_sensitive
from workspace_memory.context import Context
from workspace_memory.repositories import store
from workspace_memory.repositories.store import Kind, Tie
from workspace_memory.store import derived

_SUFFIX_DIGITS = 6
_STEM_CHARACTERS = 50


class Choice(NamedTuple):
    # The key that is tied, which may be an earlier one of the topic.
    key: str
    kind: Kind = "own"
    taken: str | None = None


def choose(context: Context, request: Locate) -> Choice | None:
    connection = context.connection
    if request.may_tie:
        store.take_turn(connection)
    choice = _choice(connection, request)
    if choice and request.may_tie and not request.dry_run:
        _tie(context, request, choice)
    return choice


def key_today(connection: Connection, key: str) -> str:
    topic = derived.topic_named(connection, key)
    return topic.key if topic else key


def ties_of(connection: Connection, key: str) -> list[Tie]:
    """Oldest first, under any name that the topic has or had."""
    today = key_today(connection, key)
    ties = store.spelt_like(connection, store.keys_of(connection, today))
    leads = {tied: key_today(connection, tied) for tied in {tie.topic for tie in ties}}
    if derived.topic_named(connection, key):
        return [tie for tie in ties if leads[tie.topic] == today]
    # Whichever spelling is saved to first will answer to both.
    return [tie for tie in ties if compact(tie.topic) == compact(key)]


def tied_since(connection: Connection, key: str) -> datetime | None:
    return next((tie.tied_at for tie in ties_of(connection, key)), None)


def _choice(connection: Connection, request: Locate) -> Choice | None:
    names = [name for name in request.names if not find_sensitive(name)]
    # A block that only repeats the repository's name says no more than the name: a namesake has the same block.
    if request.declared and compact(topic_key(request.declared)) not in {compact(topic_key(name)) for name in names}:
        return None if find_sensitive(request.declared) else Choice(_key(connection, request.declared), "declared")
    is_repository = bool(request.marks or request.birthplace)
    if request.declared and not is_repository:
        return Choice(_key(connection, request.declared), "declared")
    if known := _tied(connection, request):
        return Choice(known, taken=_taken(connection, names, known))
    # Ties do not travel with Git or an export, but a namesake's topic does, and its key says whose it is.
    own_keys = _keys_for_a_namesake(request, names[0]) if names else []
    if key := next((key for key in own_keys if derived.topic_named(connection, key)), None):
        return Choice(key, taken=_taken(connection, names, key))
    existing = _existing(connection, [request.declared] if request.declared else names)
    if key := next((key for key in existing if not ties_of(connection, key)), None):
        return Choice(key)
    if not (is_repository and names):
        return None
    key = _key(connection, request.declared or names[0])
    if not ties_of(connection, key):
        return Choice(key)
    return Choice(own_keys[0], taken=key_today(connection, key))


def _keys_for_a_namesake(request: Locate, name: str) -> list[str]:
    marks = request.marks or filter(None, [request.birthplace])
    return [topic_key(f"{name[:_STEM_CHARACTERS]}-{mark[:_SUFFIX_DIGITS]}") for mark in marks]


def _key(connection: Connection, name: str) -> str:
    return derived.filing(connection, name)[0]


def _tied(connection: Connection, request: Locate) -> str | None:
    """The marks come surest first."""
    marks = [*request.marks, *filter(None, [request.birthplace])]
    ties = store.with_marks(connection, marks)
    return min(ties, key=lambda tie: marks.index(tie.mark)).topic if ties else None


def _taken(connection: Connection, names: list[str], own: str) -> str | None:
    named = key_today(connection, _key(connection, names[0])) if names else own
    return named if named not in (own, key_today(connection, own)) and ties_of(connection, named) else None


def _existing(connection: Connection, names: list[str]) -> Iterator[str]:
    """Only by the very name, never by one that is near it."""
    for name in names:
        key, topic = derived.filing(connection, name)
        if topic and topic.has_text:
            yield key
        elif of_repo := store.topic_of_repo(connection, key):
            yield of_repo


def _tie(context: Context, request: Locate, choice: Choice) -> None:
    connection, birthplace = context.connection, request.birthplace
    if choice.kind == "declared":
        marks: list[tuple[str, Kind]] = [(mark, "declared") for mark in request.marks or filter(None, [birthplace])]
    elif request.marks:
        marks = [(mark, "own") for mark in request.marks]
    else:
        marks = [(birthplace, "birthplace")] if birthplace else []
    tied_at = tied_since(connection, choice.key) or context.now
    for mark, kind in marks:
        store.add(connection, Tie(mark, choice.key, kind, tied_at))
    # From now on the folder alone says nothing: another repository may be cloned into it.
    if birthplace and request.marks and choice.kind == "own":
        store.remove_birthplace(connection, birthplace)
