"""Topic state as a function of the set of events."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from workspace_memory.model.bodies import Merge, Rename, Unmerge, summary_id
from workspace_memory.model.erasure import erased
from workspace_memory.model.event import Event
from workspace_memory.model.handoffs import Handoff, fold_handoff
from workspace_memory.model.items import Item, items_of
from workspace_memory.model.summary import Summary


@dataclass(frozen=True)
class TopicState:
    summary: Summary
    items: list[Item]
    handoffs: list[Handoff]


def fold_names(events: Iterable[Event]) -> dict[str, str]:
    """Leads each key that took part in a rename or a merge to its topic's key of today.

    Keys only ever join, and an unmerge leaves a merge out. Renaming a topic back picks another of its keys, so no
    cycle can form.
    """
    ordered = sorted(events, key=lambda each: each.order)
    undone = {id for event in ordered if isinstance(event.body, Unmerge) for id in event.body.undoes}
    today: dict[str, str] = {}
    for event in ordered:
        body = event.body
        if isinstance(body, Rename) or (isinstance(body, Merge) and event.id not in undone):
            joined = {today.setdefault(event.topic, event.topic), today.setdefault(body.into, body.into)}
            chosen = body.into if isinstance(body, Rename) else today[body.into]
            today = {key: chosen if topic in joined else topic for key, topic in today.items()}
    return today


def fold_topic(key: str, events: Iterable[Event], outside: Iterable[Event] = ()) -> TopicState:
    """`events` are all of the topic's. `outside` may add any others, since a close applies wherever it was written."""
    own = sorted({event.id: event for event in events}.values(), key=lambda event: event.order)
    touching = by_target([*outside, *own])
    state = TopicState(Summary(key=key), [], [])
    for event in own:
        event = erased(event, (other for slot in event.slots() for other in touching.get(slot.id, ())))
        state.summary.add(event)
        state.items.extend(items_of(event, key, touching))
        if handoff := fold_handoff(event, key, touching.get(summary_id(event.id), ())):
            state.handoffs.append(handoff)
    return state


def by_target(events: Iterable[Event]) -> dict[str, list[Event]]:
    index = defaultdict(list)
    for event in {event.id: event for event in events}.values():
        for id in set(event.targets):
            index[id].append(event)
    return index
