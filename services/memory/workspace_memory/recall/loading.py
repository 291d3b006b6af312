"""Loads as much of a topic as a request needs."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from ai_workspace.common.server.database import Connection
from workspace_memory.model.event import Event
from workspace_memory.model.handoffs import Handoff
from workspace_memory.model.items import Holding, Item, true_now
from workspace_memory.model.lines import Line, branch_key, lines_in
from workspace_memory.model.summary import Summary
from workspace_memory.recall import store
from workspace_memory.recall.tiers import Outline
from workspace_memory.similarity import shared_words
from workspace_memory.store import derived, events

_NEWEST_BRANCHES = 20


@dataclass(frozen=True)
class Loaded:
    summary: Summary
    items: list[Item]
    handoffs: list[Handoff]
    # By kind, where only the newest items were loaded.
    totals: Mapping[str, int] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    # Of the history, where only its newest part was loaded.
    outline: Outline | None = None

    @cached_property
    def holding(self) -> Holding:
        return true_now(self.items)

    @cached_property
    def lines(self) -> list[Line]:
        return lines_in(self.holding)


def present(
    connection: Connection,
    topics: Sequence[Summary],
    quotas: Mapping[str, store.Quota],
    branches: Collection[str] = (),
    until: datetime | None = None,
) -> list[Loaded]:
    """All the topics together, in two queries at most. With `until`, the lists are of what was written by then."""
    named = ("", *map(branch_key, branches))
    lines = {(topic.key, name) for topic in topics for name in (*named, *_newest_branches(topic))}
    rows, handoffs = store.briefing_items(connection, quotas, lines, until), _waiting(connection, topics)

    by_topic = defaultdict(list)
    for row in rows:
        by_topic[row[0].topic].append(row)

    def of(topic: Summary) -> Loaded:
        items = {item.id: item for item, _ in by_topic[topic.key]}
        totals = {item.kind: total for item, total in by_topic[topic.key] if total}
        return Loaded(topic, list(items.values()), [each for each in handoffs if each.topic == topic.key], totals)

    return [*map(of, topics)]


def changed_since(connection: Connection, topic: Summary, since: datetime) -> Loaded:
    return Loaded(topic, store.items_changed_since(connection, topic.key, since), _waiting(connection, [topic]))


def successors(connection: Connection, items: Collection[Item], until: datetime | None) -> dict[str, Item]:
    """By the id of each replaced item: of what the replacing note wrote, the one of its kind that is most like it."""
    replaced = {item.id: item for item in items if item.ended_at and item.state == "replaced"}
    notes = [each for each in events.touching(connection, replaced) if until is None or each.at <= until]
    written = derived.items_with_ids(connection, [id for note in notes for id in note.item_ids()])
    found = {}
    for old in replaced.values():
        new = [item for item in written if item.at == old.ended_at and item.kind == old.kind]
        if new := [item for item in new if item.state != "retracted"]:
            found[old.id] = max((shared_words(old.text, item.text), -item.position, item) for item in new)[-1]
    return found


def _newest_branches(topic: Summary) -> list[str]:
    return sorted(topic.branches, key=topic.branches.__getitem__)[-_NEWEST_BRANCHES:]


def _waiting(connection: Connection, topics: Sequence[Summary]) -> list[Handoff]:
    keys = [topic.key for topic in topics if topic.has_handoff]
    where = "topic = ANY(%s) AND state IN ('open', 'claimed')"
    return derived.select_handoffs(connection, where, [keys]) if keys else []
