"""Items: the single facts of a topic, and how they end."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from hashlib import sha256
from typing import NamedTuple

from ai_workspace.api.memory import ItemState
from workspace_memory.model.bodies import Claim, Evidence, Note, Pin, Retract, Unpin, item_id
from workspace_memory.model.deadlines import deadline_in
from workspace_memory.model.event import Event, Slot, in_force
from workspace_memory.model.kinds import KIND_IN_LIST, KINDS, PASSING, PINNABLE


class Item(NamedTuple):
    id: str
    event: str
    topic: str
    kind: str
    position: int
    # Empty for a forgotten status or next step, which keeps its place so that the one before does not come back.
    text: str
    wording: str
    at: datetime
    by: str
    evidence: list[Evidence] | None = None
    state: ItemState = "current"
    ended_at: datetime | None = None
    ended_by: str | None = None
    branch: str = ""
    due: date | None = None
    kept_at: datetime | None = None
    overwrote: list[str] | None = None

    @property
    def recency(self) -> tuple[datetime, str, int]:
        """Largest for the newest, and within one event for the first written."""
        return self.at, self.event, -self.position

    @property
    def gives_way(self) -> bool:
        """Of a status or a next step: whether the one before it holds again."""
        return self.state in ("retracted", "replaced")


Holding = Mapping[str, list[Item]]


def wording_of(text: str) -> str:
    """Equal for texts that differ only in case, spacing and final punctuation."""
    bare = "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!?,;:。")
    return sha256(bare.encode()).hexdigest()[:16]


def items_of(event: Event, topic: str, touching: Mapping[str, list[Event]]) -> Iterator[Item]:
    """`touching` has the events that target each item, by its id."""
    blanks = [Slot(item_id(event.id, name, 0), name, 0, "") for name in PASSING if _is_blank(event, name)]
    for slot in (*event.slots(), *blanks):
        if slot.list_name in KIND_IN_LIST:
            yield _after(_as_written(event, slot, topic), touching.get(slot.id, ()))


def true_now(items: Iterable[Item]) -> dict[str, list[Item]]:
    """What holds, by kind and newest first, with each branch's status and next step. A repeated fact appears once."""
    current: dict[str, dict[tuple[str, str], Item]] = {}
    latest: dict[tuple[str, str], str] = {}
    by_id = sorted(items, key=lambda each: each.id)
    for item in sorted(by_id, key=lambda each: each.recency, reverse=True):
        life = KINDS[item.kind].life
        if item.gives_way or life == "report":
            continue
        if life == "passing" and latest.setdefault((item.kind, item.branch), item.event) != item.event:
            continue
        if item.state == "current" and item.text:
            current.setdefault(item.kind, {}).setdefault((item.branch, item.wording), item)
    return {kind: list(by_wording.values()) for kind, by_wording in current.items()}


def state_now(item: Item, holding: Holding) -> ItemState:
    """An item's state, given `true_now` of its topic: an older status or next step has been replaced."""
    if item.state == "current" and item.kind in PASSING:
        return "current" if any(item.wording == other.wording for other in holding.get(item.kind, ())) else "replaced"
    return item.state


def _is_blank(event: Event, list_name: str) -> bool:
    return list_name in event.lists and not any(event.lists[list_name])


def _as_written(event: Event, slot: Slot, topic: str) -> Item:
    kind, note = KIND_IN_LIST[slot.list_name], event.body
    item = Item(slot.id, event.id, topic, kind, slot.position, slot.text, wording_of(slot.text), event.at, event.by)
    if isinstance(note, Claim):
        return item._replace(kind="claim_remark")
    if not isinstance(note, Note):
        return item
    return item._replace(
        evidence=note.evidence or None if kind in ("decision", "status") else None,
        branch=note.branch or "" if kind in PASSING else "",
        due=_due(event, note, slot) if kind == "todo" else None,
        overwrote=note.overwrote or None if kind == "status" else None,
    )


def _due(event: Event, note: Note, slot: Slot) -> date | None:
    if note.due:
        day = note.due[slot.position]
        return date.fromisoformat(day) if day else None
    # Checkpoints, imports and the notes of format 1 store no dates, nor the zone that they were written in.
    return deadline_in(slot.text, event.at.date())


def _after(item: Item, touching: Iterable[Event]) -> Item:
    """It ends by the first event that closed it, unless one retracted it. The last pin or unpin stands."""
    written_as = item.kind
    for event in in_force(touching):
        body = event.body
        ending = next((state for id, state in body.endings() if id == item.id), None)
        if ending and (item.state == "current" or (isinstance(body, Retract) and item.state != "retracted")):
            item = item._replace(state=ending, ended_at=event.at, ended_by=event.by)
        if isinstance(body, Note) and item.id in body.keep:
            item = item._replace(kept_at=event.at)
        if isinstance(body, Pin) and written_as in PINNABLE:
            item = item._replace(kind="rule")
        if isinstance(body, Unpin) and written_as in PINNABLE:
            item = item._replace(kind="decision" if written_as == "rule" else written_as)
    return item
