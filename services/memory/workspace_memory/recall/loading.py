"""Loads as much of a topic as a request needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ai_workspace.common.server.database import Connection
from workspace_memory.model.event import Event
from workspace_memory.model.fold import fold_topic
from workspace_memory.model.handoffs import Handoff
from workspace_memory.model.items import Item, true_now
from workspace_memory.model.summary import Summary
from workspace_memory.recall import store
from workspace_memory.store import derived as state
from workspace_memory.store import events as ledger


@dataclass(frozen=True)
class Loaded:
    summary: Summary
    items: list[Item]
    holding: dict[str, list[Item]]
    handoffs: list[Handoff]
    # By kind, where only the newest items were loaded.
    totals: Mapping[str, int] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)


def present(connection: Connection, topics: Sequence[Summary], per_kind: Mapping[str, int]) -> list[Loaded]:
    """All the topics together, in two queries at most."""
    rows, handoffs = store.briefing_items(connection, per_kind), _waiting(connection, topics)

    def of(topic: Summary) -> Loaded:
        items = [item for item, _ in rows if item.topic == topic.key]
        totals = {item.kind: total for item, total in rows if item.topic == topic.key and total}
        return Loaded(topic, items, true_now(items), [each for each in handoffs if each.topic == topic.key], totals)

    return [*map(of, topics)]


def changed_since(connection: Connection, topic: Summary, since: datetime) -> Loaded:
    items = store.items_changed_since(connection, topic.key, since)
    return Loaded(topic, items, true_now(items), _waiting(connection, [topic]))


def replayed(connection: Connection, topic: Summary, until: datetime | None) -> Loaded:
    events = ledger.of_topic(connection, topic.key, until)
    # What is forgotten was blanked in the ledger, so it stays gone at any earlier time too.
    then = fold_topic(topic.key, events)
    waiting = [handoff for handoff in then.handoffs if handoff.state in ("open", "claimed")]
    return Loaded(then.summary, then.items, true_now(then.items), waiting, events=events)


def _waiting(connection: Connection, topics: Sequence[Summary]) -> list[Handoff]:
    keys = [topic.key for topic in topics if topic.has_handoff]
    return state.select_handoffs(connection, "topic = ANY(%s) AND state IN ('open', 'claimed')", [keys]) if keys else []
