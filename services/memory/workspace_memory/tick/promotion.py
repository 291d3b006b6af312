"""Which events are refined: worth keeping for good, and so the only ones that may be published."""

from collections.abc import Collection, Iterable

from workspace_memory.model.bodies import Forget, Note
from workspace_memory.model.event import Event
from workspace_memory.model.summary import Summary


def promoted(topic: Summary, waiting: Iterable[Event], *, is_refined: bool, refined_items: Collection[str]) -> set[str]:
    """The ids to promote among a topic's unrefined events.

    `is_refined` says whether the topic has a refined event, and `refined_items` which of these events' targets are.
    """
    rest, items, ids = list(waiting), set(refined_items), set[str]()
    # Promoting one event can promote those that touch it, and so on.
    while found := [event for event in rest if _qualifies(event, topic, is_refined, items)]:
        is_refined = True
        ids |= {event.id for event in found}
        items |= {slot.id for event in found for slot in event.slots()}
        rest = [event for event in rest if event.id not in ids]
    return ids


def _qualifies(event: Event, topic: Summary, is_refined: bool, refined_items: Collection[str]) -> bool:
    """A new way for a note to qualify must be added to `store.promotable` too."""
    if any(id in refined_items for id in event.targets):
        return True
    note = event.body
    if isinstance(note, Forget):
        # Its items may have been published before they were erased.
        return is_refined
    if not isinstance(note, Note):
        return is_refined and not event.targets
    said = {name for name, texts in event.lists.items() if any(texts)}
    business_or_returned = note.business or topic.has_second_session
    return (
        note.explicit
        or "decisions" in said
        or ("todo" in said and bool(note.repo or "links" in said or business_or_returned))
        or ("status" in said and bool(note.repo) and business_or_returned)
    )
