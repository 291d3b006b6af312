"""Turns what a writer names, by id or by text, into item ids. What names nothing is reported and never guessed."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from ai_workspace.api.notes import ItemRef, Miss
from ai_workspace.common.server.database import Connection
from workspace_memory.model.items import Item, wording_of
from workspace_memory.similarity import nearest_items
from workspace_memory.store import derived as store

CLOSED_BY = {"done": ("todo", "next"), "replaces": ("decision", "context")}
_COMPARED_FOR_A_MISS = 1000


@dataclass
class Resolved:
    items: list[Item] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        return sorted({item.id for item in self.items})


def ids_among(references: Sequence[str]) -> list[str]:
    return [reference for reference in references if re.fullmatch("[0-9a-f]{16}", reference)]


def resolve(
    connection: Connection,
    topic: str,
    references: Sequence[str],
    kinds: Collection[str],
    states: Collection[str] = ("current",),
    *,
    with_candidates: bool = True,
) -> Resolved:
    """A reference takes in every item that says the same, or an older copy would come back in its place."""
    resolved = Resolved()
    if not references:
        return resolved
    by_id = {item.id: item for item in store.items_with_ids(connection, ids_among(references)) if item.topic == topic}
    wordings = [by_id[each].wording if each in by_id else wording_of(each) for each in references]
    worded = [item for item in store.items_worded(connection, topic, wordings) if item.kind in kinds]
    for reference, wording in zip(references, wordings, strict=True):
        same = [item for item in worded if item.wording == wording]
        if named := by_id.get(reference):
            # A closed item's id must not reach an open one with the same words: that is a new fact.
            same = [item for item in same if item.state == named.state and item.kind in (named.kind, "next")]
        if found := [item for item in same if item.state in states]:
            resolved.items += found
        else:
            closed = max(same, key=lambda item: item.recency, default=None)
            resolved.misses.append(Miss(text=reference, candidates=[], state=closed.state if closed else None))
    if with_candidates:
        _add_candidates(connection, topic, [miss for miss in resolved.misses if not miss.state], kinds)
    return resolved


def misses(connection: Connection, topic: str, texts: Iterable[str], kinds: Collection[str]) -> list[Miss]:
    """For texts that are known to name nothing."""
    missed = [Miss(text=text, candidates=[]) for text in texts]
    _add_candidates(connection, topic, missed, kinds)
    return missed


def _add_candidates(connection: Connection, topic: str, missed: Sequence[Miss], kinds: Collection[str]) -> None:
    if not missed:
        return
    listed = store.listed_items(connection, topic, kinds, _COMPARED_FOR_A_MISS)
    for miss, near in zip(missed, nearest_items((miss.text for miss in missed), listed, limit=3), strict=True):
        miss.candidates = [ItemRef(id=item.id, text=item.text) for item in near]
