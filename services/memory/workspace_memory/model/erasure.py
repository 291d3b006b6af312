"""Forgetting: the one change that a stored event undergoes. Its digest stays."""

from collections.abc import Iterable
from dataclasses import replace

from workspace_memory.model.bodies import Forget, Note
from workspace_memory.model.event import Event

BLOT = "█"


def erased(event: Event, others: Iterable[Event]) -> Event:
    """The event without what the tombstones among `others` name. Their order and repeats make no difference."""
    tombstones = {other.id: other.body for other in others if isinstance(other.body, Forget)}.values()
    if not tombstones or not event.lists:
        return event
    gone = {id for tombstone in tombstones for id in tombstone.items}
    lists = {name: list(texts) for name, texts in event.lists.items()}
    for slot in event.slots():
        text = slot.text
        for tombstone in tombstones:
            # A quotation is blotted out letter for letter, so that other tombstones' offsets still hold.
            for start, end in tombstone.quotes.get(slot.id, ()):
                text = text[:start] + BLOT * len(text[start:end]) + text[end:]
        lists[slot.list_name][slot.position] = None if slot.id in gone else text
    changes: dict[str, object] = {"lists": lists}
    if isinstance(event.body, Note):
        if not any(lists.get("decisions", []) + lists.get("status", [])):
            changes["evidence"] = []
        if not any(lists.get("todo", [])):
            changes["due"] = []
    return replace(event, body=event.body.model_copy(update=changes))
