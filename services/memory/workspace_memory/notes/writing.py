"""Turns a note into events, by looking up what it refers to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from ai_workspace.api.names import topic_key
from ai_workspace.api.notes import Miss
from ai_workspace.common.server.database import Connection
from workspace_memory.context import Context
from workspace_memory.model.bodies import PREFERENCES, Note
from workspace_memory.model.deadlines import deadline_in
from workspace_memory.model.event import Event, digest_of
from workspace_memory.model.items import Item, wording_of
from workspace_memory.model.kinds import CLOSED_BY, LASTING, PASSING
from workspace_memory.model.lines import branch_key
from workspace_memory.model.summary import Summary
from workspace_memory.notes import overwriting, store
from workspace_memory.references import Resolved, resolve
from workspace_memory.store import derived, events, ledger, locks

_KEEPABLE = (*LASTING, "next")


@dataclass(frozen=True)
class Draft:
    """A note whose references are still as the writer gave them. `body` has what needs no looking up."""

    name: str
    by: str
    session: str
    # The writer's, against which "tomorrow" is read.
    day: date
    lists: dict[str, list[str]]
    body: Note
    done: Sequence[str] = ()
    replaces: Sequence[str] = ()
    keep: Sequence[str] = ()
    due: date | None = None
    branch: str = ""
    id: str = ""
    at: datetime | None = None


@dataclass(frozen=True)
class Outcome:
    """`events` are the topic's and the preferences', of which a note may lack either."""

    events: list[Event]
    changed: bool
    topic: str
    misses: list[Miss]
    overwritten: list[Item] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Of a topic that there was before, as a new note left it.
    summary: Summary | None = None


def write(context: Context, draft: Draft) -> Outcome:
    connection = context.connection
    # The key of the name as written, and not today's, so that the same checkpoint is the same event on any server.
    written_key, topic = derived.filing(connection, draft.name)
    key = topic.key if topic else written_key
    at = draft.at or ledger.stamp(context.now, topic)
    done = _done(connection, topic, key, draft.done)
    replaced = resolve(connection, key, draft.replaces, CLOSED_BY["replaces"])
    kept = resolve(connection, key, draft.keep, _KEEPABLE)
    wishes = _about_preferences(connection, draft, replaced, kept)
    lists = draft.lists | {"preferences": [], "unmatched_done": done.unknown, "unmatched_replaces": replaced.unknown}
    branch, passing = branch_key(draft.branch), [kind for kind in PASSING if lists[kind]]
    overwritten = overwriting.unseen(context, topic, branch, draft.by, at) if topic and lists["status"] else []
    said = {
        "lists": {name: texts for name, texts in lists.items() if texts},
        "done": done.ids,
        "replaces": replaced.ids + store.from_a_wrong_clock(context, topic, branch, passing),
        "keep": kept.ids,
        "apart": _kept_apart(connection, key, kept),
    }
    details = {
        "name": draft.name if draft.name != written_key else None,
        "branch": branch if branch and passing else None,
        "due": _due_dates(connection, key, draft, at),
        "overwrote": [item.id for item in overwritten],
    }
    body = draft.body.model_copy(update=said | details)
    event = Event.create(body, at, written_key, draft.by, id=draft.id, session=draft.session)
    warnings = _old_stamp_warnings(connection, key, event) if topic and event.order < topic.written else []
    written = [event] if any(said.values()) or not wishes else []
    for each in written:
        ledger.append(connection, each, topic)
    if wishes:
        id = _preferences_id(event)
        written.append(Event.create(wishes, at, PREFERENCES, draft.by, id=id, session=draft.session))
        ledger.append(connection, written[-1])
    misses = [*done.misses, *replaced.misses, *kept.misses]
    return Outcome(written, True, key, misses, overwritten, warnings, topic)


def repeated(connection: Connection, event: Event) -> Outcome:
    """The first reply may never have arrived, so this one says the same."""
    topic = derived.topic_keyed(connection, event.topic)
    misses = [Miss(text=text, candidates=[]) for name in CLOSED_BY for text in event.texts(f"unmatched_{name}")]
    overwritten = derived.items_with_ids(connection, event.body.overwrote if isinstance(event.body, Note) else ())
    written = [event, *events.with_ids(connection, [_preferences_id(event)])]
    return Outcome(written, False, topic.key if topic else event.topic, misses, overwritten)


def _preferences_id(event: Event) -> str:
    return digest_of([event.id, PREFERENCES])[:24]


def _done(connection: Connection, topic: Summary | None, key: str, references: Sequence[str]) -> Resolved:
    """A branch's name closes its status and next step."""
    done = resolve(connection, key, references, CLOSED_BY["done"])
    branches = [name for name in done.unknown if topic and name in topic.branches]
    done.items += [item for branch in branches for item in derived.latest_of_branch(connection, key, branch)]
    done.settle(branches)
    return done


def _about_preferences(connection: Connection, draft: Draft, replaced: Resolved, kept: Resolved) -> Note | None:
    """Preferences belong to no topic, so what a note says of them is an event of its own."""
    wishes, ids = draft.lists.get("preferences"), []
    if wishes or replaced.unknown or kept.unknown:
        locks.take_preferences(connection)
    for in_topic in (replaced, kept):
        found = resolve(connection, PREFERENCES, in_topic.unknown, ["preference"])
        in_topic.settle(set(in_topic.unknown) - set(found.unknown))
        in_topic.misses += [miss for miss in found.misses if miss.state]
        ids.append(found.ids)
    if not wishes and not any(ids):
        return None
    return Note(lists={"preferences": [*wishes]} if wishes else {}, replaces=ids[0], keep=ids[1], explicit=True)


def _kept_apart(connection: Connection, key: str, kept: Resolved) -> list[str]:
    named = {name: derived.topic_named(connection, name) for name in kept.unknown if topic_key(name)}
    others = {name: topic.key for name, topic in named.items() if topic and topic.has_text and topic.key != key}
    kept.settle(others)
    return sorted(set(others.values()))


def _due_dates(connection: Connection, key: str, draft: Draft, at: datetime) -> list[str | None]:
    """Empty where the fold would read the same from the text. A TODO that is said again keeps its date."""
    todos = draft.lists["todo"]
    earlier = store.open_deadlines(connection, key, [*map(wording_of, todos)]) if todos and not draft.due else {}
    days = [draft.due or earlier.get(wording_of(text)) or deadline_in(text, draft.day) for text in todos]
    if days == [deadline_in(text, at.astimezone(UTC).date()) for text in todos]:
        return []
    return [day.isoformat() if day else None for day in days]


def _old_stamp_warnings(connection: Connection, key: str, event: Event) -> list[str]:
    return [
        f"Saved as history: the topic has a {'next step' if kind == 'next' else kind} dated after this stamp, "
        "which stays current. To replace it, write it again, stamped now."
        for kind in store.superseded_kinds(connection, key, event)
    ]
