"""Tells which entries of an exported AIMemory folder repeat an event in which something was forgotten since. No I/O.

A log has no ids and the ledger no longer has the text, so the writer and the minute are what is left to go by.
"""

from collections.abc import Sequence
from datetime import datetime
from itertools import chain

from ai_workspace.api.transfer import Entry
from workspace_memory.model.bodies import item_id
from workspace_memory.model.erasure import BLOT
from workspace_memory.model.event import Event

# A log has no time zone, and may be read in another than it was written in.
_ZONE_STEP_MINUTES, _ZONE_SPAN_MINUTES = 15, 26 * 60


class Forgotten:
    def __init__(self, events: Sequence[Event]) -> None:
        """`events` are all of one topic's."""
        self._minutes: dict[str, set[int]] = {}
        self._held = {_letters(text) for event in events for texts in event.lists.values() for text in texts if text}
        written_at = {id: event.at for event in events for id in _erased_items(event)}
        for event in events:
            if _erased_items(event):
                self._add(event.by, event.at)
            # The log repeats an item's text where it was closed, and never dates that before the item.
            for id in event.targets if event.type != "forget" else ():
                if id in written_at:
                    self._add(event.by, max(event.at, written_at[id]))

    def includes(self, entry: Entry, by: str, at: datetime) -> bool:
        texts = [*chain(*entry.lists.values()), *entry.done, *entry.replaces]
        if entry.handoff:
            texts += [entry.handoff.summary, entry.handoff.content, *entry.handoff.action_items]
        if texts and all(_letters(text) in self._held for text in texts if text):
            return False
        distances = (abs(_minute(at) - minute) for minute in self._minutes.get(_letters(by), ()))
        return any(each % _ZONE_STEP_MINUTES == 0 and each <= _ZONE_SPAN_MINUTES for each in distances)

    def _add(self, by: str, at: datetime) -> None:
        self._minutes.setdefault(_letters(by), set()).add(_minute(at))


def _erased_items(event: Event) -> list[str]:
    return [
        item_id(event.id, name, position)
        for name, texts in event.lists.items()
        for position, text in enumerate(texts)
        if text is None or BLOT in text
    ]


def _letters(text: str) -> str:
    """What an export and its reading leave as it was."""
    return "".join(filter(str.isalnum, text))


def _minute(at: datetime) -> int:
    return int(at.timestamp() // 60)
