"""Loads a topic as it stood at an earlier time. The tables say what to look at, and the ledger how it stood."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from ai_workspace.common.server.database import Connection
from workspace_memory.model.fold import fold_topic
from workspace_memory.model.items import Item
from workspace_memory.model.summary import Summary
from workspace_memory.recall import past_store as store
from workspace_memory.recall.loading import Loaded
from workspace_memory.store import events


def as_it_stood(connection: Connection, topic: Summary, then: datetime, most: int, also: Iterable[Item]) -> Loaded:
    """With that many of the newest items of each kind, and those of `also` that were written by then."""
    revised = store.revised_after(connection, topic.key, then)
    standing = store.standing(connection, topic.key, then, most, apart_from=revised)
    wanted = {*standing.ids, *revised, *(item.id for item in also)}
    # What is forgotten was blanked in the ledger, so it stays gone at any earlier time too.
    own = store.events_for(connection, topic.key, then, wanted)
    touching = events.touching(connection, [id for event in own for id in event.item_ids()])
    state = fold_topic(topic.key, own, [event for event in touching if event.at <= then])
    waiting = [handoff for handoff in state.handoffs if handoff.state in ("open", "claimed")]
    loaded = Loaded(state.summary, [item for item in state.items if item.id in wanted], waiting)
    totals = {kind: others + len(loaded.holding.get(kind, ())) for kind, others in standing.left_out.items()}
    return replace(loaded, totals=totals)
