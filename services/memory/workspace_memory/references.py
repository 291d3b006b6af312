"""Turns what a writer names, by id or by text, into item ids. What names nothing is reported and never guessed."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ai_workspace.api.notes import ItemRef, Miss
from ai_workspace.common.server.database import Connection
from workspace_memory.model.bodies import Lists, Note
from workspace_memory.model.event import Event, digest_of
from workspace_memory.model.items import Item, wording_of
from workspace_memory.model.kinds import CLOSED_BY, Closer
from workspace_memory.similarity import nearest_items
from workspace_memory.store import derived

_COMPARED_FOR_A_MISS = 1000


@dataclass
class Resolved:
    items: list[Item] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        return sorted({item.id for item in self.items})

    @property
    def unknown(self) -> list[str]:
        """The references that name no item at all, not even a closed one."""
        return [miss.text for miss in self.misses if not miss.state]

    def settle(self, references: Collection[str]) -> None:
        """These turned out to name something else."""
        self.misses = [miss for miss in self.misses if miss.text not in references]


def ids_among(references: Sequence[str]) -> list[str]:
    return [reference for reference in references if re.fullmatch("[0-9a-f]{16}", reference)]


def resolve(
    connection: Connection,
    topic: str,
    references: Sequence[str],
    kinds: Collection[str],
    states: Collection[str] = ("current",),
) -> Resolved:
    """A reference takes in every item that says the same, or an older copy would come back in its place."""
    resolved = Resolved()
    if not references:
        return resolved
    by_id = {item.id: item for item in derived.items_with_ids(connection, ids_among(references)) if item.topic == topic}
    wordings = [by_id[each].wording if each in by_id else wording_of(each) for each in references]
    worded = [item for item in derived.items_worded(connection, topic, wordings) if item.kind in kinds and item.text]
    for reference, wording in zip(references, wordings, strict=True):
        same = [item for item in worded if item.wording == wording]
        if named := by_id.get(reference):
            # A closed item's id must not reach an open one with the same words: that is a new fact.
            same = [item for item in same if item.state == named.state and _is_one_fact(item, named)]
        if found := [item for item in same if item.state in states]:
            resolved.items += found
        else:
            closed = max(same, key=lambda item: item.recency, default=None)
            resolved.misses.append(Miss(text=reference, candidates=[], state=closed.state if closed else None))
    return resolved


def add_candidates(connection: Connection, topic: str, misses: Sequence[Miss], kinds: Collection[str]) -> None:
    if unknown := [miss for miss in misses if not miss.state]:
        listed = derived.listed_items(connection, topic, kinds, _COMPARED_FOR_A_MISS)
        for miss, near in zip(unknown, nearest_items((miss.text for miss in unknown), listed, limit=3), strict=True):
            miss.candidates = [ItemRef(id=item.id, text=item.text) for item in near]


def closing_event(
    connection: Connection, note: Event, closing: Mapping[Closer, Sequence[str]], *, until: datetime | None = None
) -> Event | None:
    """What an entry from outside closes, which it can name only by text. Items from after `until` stay open.

    It is an event of its own, named by its content: two servers may resolve the same text to different items.
    """
    topic = derived.topic_keyed(connection, note.topic)
    ids: dict[str, list[str]] = {}
    missed: Lists = {}
    for name, named in closing.items():
        resolved = resolve(connection, topic.key if topic else note.topic, named, CLOSED_BY[name])
        ids[name] = sorted({item.id for item in resolved.items if until is None or item.at <= until})
        if resolved.unknown:
            missed[f"unmatched_{name}"] = [*resolved.unknown]
    body = Note(lists=missed, done=ids.get("done", []), replaces=ids.get("replaces", []))
    if not body.stored():
        return None
    id = digest_of([note.id, body.stored()])[:24]
    explicit = body.model_copy(update={"explicit": True})
    return Event.create(explicit, note.at, note.topic, note.by, id=id, session=note.session)


def _is_one_fact(item: Item, named: Item) -> bool:
    """A next step is often a TODO said again."""
    return item.kind == named.kind or {item.kind, named.kind} == {"todo", "next"}
