"""Loads as much of a topic as a request needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from ai_workspace.server.database import Connection
from workspace_memory.ledger import store as ledger
from workspace_memory.ledger.event import Event
from workspace_memory.recall import store
from workspace_memory.state import store as state
from workspace_memory.state.fold import fold_topic
from workspace_memory.state.handoffs import Handoff
from workspace_memory.state.items import LASTING_KINDS, Item, true_now
from workspace_memory.state.summary import Summary


@dataclass(frozen=True)
class Loaded:
    summary: Summary
    items: list[Item]
    holding: dict[str, list[Item]]
    handoffs: list[Handoff]
    # For the kinds of which only the newest were loaded.
    totals: Mapping[str, int] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)


def present(connection: Connection, topic: Summary, per_kind: int) -> Loaded:
    items = store.briefing_items(connection, topic.key, per_kind)
    holding = true_now(items)
    cut = [kind for kind in LASTING_KINDS if len(holding.get(kind, ())) >= per_kind]
    totals = store.count_listed(connection, topic.key, cut) if cut else {}
    return Loaded(topic, items, holding, _waiting(connection, topic), totals)


def changed_since(connection: Connection, topic: Summary, since: datetime) -> Loaded:
    items = store.items_changed_since(connection, topic.key, since)
    return Loaded(topic, items, true_now(items), _waiting(connection, topic))


def replayed(connection: Connection, topic: Summary, until: datetime | None) -> Loaded:
    events = ledger.of_topic(connection, topic.key, until)
    # What is forgotten was blanked in the ledger, so it stays gone at any earlier time too.
    then = fold_topic(topic.key, events)
    waiting = [handoff for handoff in then.handoffs if handoff.state in ("open", "claimed")]
    return Loaded(then.summary, then.items, true_now(then.items), waiting, events=events)


def _waiting(connection: Connection, topic: Summary) -> list[Handoff]:
    return state.select_handoffs(connection, "topic = %s AND state IN ('open', 'claimed')", [topic.key])
