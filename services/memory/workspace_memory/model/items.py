"""Items: the single facts of a topic, and how they end."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from hashlib import sha256
from typing import Any, NamedTuple

from ai_workspace.api.memory import ItemState
from workspace_memory.model.event import Event, summary_id

# The kind of the items in each of an event's lists.
KINDS = {
    "context": "context",
    "status": "status",
    "decisions": "decision",
    "todo": "todo",
    "failed_approaches": "failed_approach",
    "links": "link",
    "next": "next",
    "summary": "handoff",
}
# These hold text that is kept but is no fact of its own.
OTHER_LISTS = ("unmatched_done", "unmatched_replaces", "content", "action_items")
# These pile up until they are closed. A status or a next step is replaced by the one after it.
LASTING_KINDS = ("context", "decision", "todo", "failed_approach", "link")


class Item(NamedTuple):
    id: str
    event: str
    topic: str
    kind: str
    position: int
    text: str
    wording: str
    at: datetime
    by: str
    evidence: list[dict[str, Any]] | None = None
    state: ItemState = "current"
    ended_at: datetime | None = None
    ended_by: str | None = None

    @property
    def recency(self) -> tuple[datetime, str, int]:
        """Largest for the newest, and within one event for the first written."""
        return self.at, self.event, -self.position


class Ending(NamedTuple):
    state: ItemState
    at: datetime
    by: str


def wording_of(text: str) -> str:
    """Equal for texts that differ only in case, spacing and final punctuation."""
    bare = "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!?,;:。")
    return sha256(bare.encode()).hexdigest()[:16]


def items_of(event: Event, topic: str, endings: Mapping[str, Ending]) -> Iterator[Item]:
    for slot in event.slots():
        if kind := KINDS.get(slot.list_name):
            evidence = event.body.get("evidence") if kind in ("decision", "status") else None
            item = Item(
                slot.id,
                event.id,
                topic,
                kind,
                slot.position,
                slot.text,
                wording_of(slot.text),
                event.at,
                event.by,
                evidence,
            )
            ending = endings.get(slot.id)
            yield item._replace(state=ending.state, ended_at=ending.at, ended_by=ending.by) if ending else item


def endings_in(events: Iterable[Event]) -> dict[str, Ending]:
    """How each item ended: by the first event that closed it, unless one retracted it."""
    endings: dict[str, Ending] = {}
    for event in sorted((event for event in events if event.targets), key=lambda e: (e.type != "retract", e.order)):
        for id, state in _closed_by(event):
            endings.setdefault(id, Ending(state, event.at, event.by))
    return endings


def _closed_by(event: Event) -> Iterator[tuple[str, ItemState]]:
    yield from ((id, "done") for id in event.body.get("done", ()))
    yield from ((id, "replaced") for id in event.body.get("replaces", ()))
    if event.type == "retract":
        yield from ((id, "retracted") for id in event.body["items"])
    elif "handoff" in event.body and event.type != "claim":
        yield summary_id(event.body["handoff"]), "retracted" if event.type == "cancel" else "done"


def true_now(items: Iterable[Item]) -> dict[str, list[Item]]:
    """What holds, by kind and newest first. A fact that was written several times appears once."""
    current: dict[str, dict[str, Item]] = {}
    latest: dict[str, str] = {}
    for item in sorted(items, key=lambda each: each.recency, reverse=True):
        if item.state == "retracted" or item.kind == "handoff":
            continue
        if item.kind not in LASTING_KINDS and latest.setdefault(item.kind, item.event) != item.event:
            continue
        if item.state == "current":
            current.setdefault(item.kind, {}).setdefault(item.wording, item)
    return {kind: list(by_wording.values()) for kind, by_wording in current.items()}


def state_now(item: Item, holding: Mapping[str, list[Item]]) -> ItemState:
    """An item's state, given `true_now` of its topic: an older status or next step has been replaced."""
    if item.state == "current" and item.kind in ("status", "next"):
        return "current" if any(item.wording == other.wording for other in holding.get(item.kind, ())) else "replaced"
    return item.state
