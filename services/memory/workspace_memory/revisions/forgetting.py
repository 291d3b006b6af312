"""What a tombstone names: the items asked for, their repeats, and the places in the topic that quote them."""

import re
from collections.abc import Collection, Sequence

from workspace_memory.model.event import Body, Event, summary_id
from workspace_memory.model.items import wording_of

# A shorter text inside another is more likely a coincidence than a quotation.
_MIN_QUOTED_BYTES = 12


def whole_topic(events: Sequence[Event]) -> Body:
    """Names the items known now. One that arrives later from another server was not meant."""
    return {"items": sorted(slot.id for event in events for slot in event.slots()), "whole_topic": True}


def named_text(events: Sequence[Event], named: Sequence[str]) -> tuple[set[str], list[str]]:
    """The ids of the text that these name by id or wording, whether or not it is an item, and those that name none."""
    wordings = {slot.id: wording_of(slot.text) for event in events for slot in event.slots()}
    wanted = {each: wordings.get(each) or wording_of(each) for each in named}
    found = set(wanted.values()) & set(wordings.values())
    ids = {id for id, wording in wordings.items() if wording in found}
    return ids, [each for each in named if wanted[each] not in found]


def some_items(events: Sequence[Event], ids: Collection[str]) -> Body:
    slots = [slot for event in events for slot in event.slots()]
    texts = {slot.text.strip().rstrip(".!?,;:。") for slot in slots if slot.id in ids}
    wordings = set(map(wording_of, texts))
    gone = {slot.id for slot in slots if slot.id in ids or wording_of(slot.text) in wordings}
    # A handoff without its summary cannot be listed, so the rest of it goes too.
    gone |= {slot.id for event in events if summary_id(event.id) in gone for slot in event.slots()}
    quoted = [
        re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
        for text in sorted(texts)
        if len(text.encode()) >= _MIN_QUOTED_BYTES
    ]
    quotes = {
        slot.id: spans
        for slot in slots
        if slot.id not in gone and (spans := [[*found.span()] for each in quoted for found in each.finditer(slot.text)])
    }
    return {"items": sorted(gone), "quotes": quotes}
