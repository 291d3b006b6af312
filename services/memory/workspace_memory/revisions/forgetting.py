"""What a tombstone names: the items asked for, their repeats, and the places in the topic that quote them."""

import re
from collections.abc import Collection, Iterable, Sequence

from workspace_memory.model.bodies import Forget, Move, summary_id
from workspace_memory.model.event import Event
from workspace_memory.model.items import wording_of

# A shorter text inside another is more likely a coincidence than a quotation.
_MIN_QUOTED_BYTES = 12
# What makes a word or a number at either end of a quotation part of a longer one. A Korean particle does not.
_NUMBER_BEFORE, _NUMBER_AFTER = (
    r"(?<!\d[.,])",
    r"(?![^\W가-힣]|[.,]\d|\s?[십백천만억조]|\s(?:thousand|million|billion)\b)",
)
_WORD_BEFORE, _WORD_AFTER = r"(?<![^\W가-힣])", r"(?![^\W가-힣]|[+#])"


def whole_topic(events: Sequence[Event]) -> Forget:
    """Names the items known now. One that arrives later from another server was not meant."""
    return Forget(items=sorted(slot.id for event in events for slot in event.slots()), whole_topic=True)


def named_text(events: Sequence[Event], named: Sequence[str]) -> tuple[set[str], list[str]]:
    """The ids of the text that these name by id or wording, whether or not it is an item, and those that name none."""
    wordings = {slot.id: wording_of(slot.text) for event in events for slot in event.slots()}
    wanted = {each: wordings.get(each) or wording_of(each) for each in named}
    found = set(wanted.values()) & set(wordings.values())
    ids = {id for id, wording in wordings.items() if wording in found}
    return ids, [each for each in named if wanted[each] not in found]


def quotable(texts: Iterable[str]) -> list[str]:
    """What another text must hold to count as quoting one of these."""
    bare = {text.strip().rstrip(".!?,;:。") for text in texts}
    return sorted(text for text in bare if len(text.encode()) >= _MIN_QUOTED_BYTES)


def some_items(events: Sequence[Event], ids: Collection[str]) -> Forget:
    slots = [slot for event in events for slot in event.slots()]
    # A handoff without its summary cannot be listed, so the rest of it goes too, with what was said of it.
    gone = set(ids) | {
        slot.id
        for event in events
        if summary_id(event.id) in ids or (isinstance(event.body, Move) and summary_id(event.body.handoff) in ids)
        for slot in event.slots()
    }
    quoted = [_quotation_of(text) for text in quotable(slot.text for slot in slots if slot.id in ids)]
    quotes = {
        slot.id: spans
        for slot in slots
        if slot.id not in gone and (spans := [[*found.span()] for each in quoted for found in each.finditer(slot.text)])
    }
    return Forget(items=sorted(gone), quotes=quotes)


def _quotation_of(text: str) -> re.Pattern[str]:
    before = _WORD_BEFORE * text[0].isalnum() + _NUMBER_BEFORE * text[0].isdigit()
    after = _NUMBER_AFTER if text[-1].isdigit() else _WORD_AFTER * (text[-1].isascii() and text[-1].isalpha())
    return re.compile(before + r"\s+".join(map(re.escape, text.split())) + after, re.IGNORECASE)
