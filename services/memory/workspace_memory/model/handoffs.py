"""A handoff's state, from the event that sent it and those that answered."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol, TypeVar, get_args

from ai_workspace.api.handoffs import HandoffState, HandoffType, Priority
from workspace_memory.model.event import Event, summary_id

_URGENCY = {priority: rank for rank, priority in enumerate(get_args(Priority))}


class _Waiting(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def at(self) -> datetime: ...
    @property
    def priority(self) -> str: ...


WaitingT = TypeVar("WaitingT", bound=_Waiting)


@dataclass(frozen=True)
class Handoff:
    id: str
    topic: str
    at: datetime
    sender: str
    recipient: str
    type: HandoffType
    priority: Priority
    summary: str
    requires: list[str]
    reply_to: str | None
    state: HandoffState = "open"
    claim: str | None = None
    claimed_by: str | None = None
    claimed_at: datetime | None = None


def fold_handoff(sent: Event, topic: str, others: Iterable[Event]) -> Handoff | None:
    """None once it is forgotten."""
    [summary], body = sent.lists["summary"], sent.body
    if summary is None:
        return None
    handoff = Handoff(
        id=sent.id,
        topic=topic,
        at=sent.at,
        sender=sent.by,
        recipient=body["to"],
        type=body["type"],
        priority=body["priority"],
        summary=summary,
        requires=body.get("requires", []),
        reply_to=body.get("handoff"),
    )
    target = summary_id(sent.id)
    for event in sorted((event for event in others if target in event.targets), key=lambda event: event.order):
        if event.type in ("cancel", "retract"):
            return replace(handoff, state="cancelled")
        if event.type in ("close", "handoff"):
            return replace(handoff, state="closed")
        # A claim names the lapsed one that it takes over. Of two made apart on two servers, the first wins.
        if event.type == "claim" and event.body.get("takes_over") == handoff.claim:
            handoff = replace(handoff, state="claimed", claim=event.id, claimed_by=event.by, claimed_at=event.at)
    return handoff


def most_urgent_first(handoffs: Iterable[WaitingT]) -> list[WaitingT]:
    return sorted(handoffs, key=lambda handoff: (_URGENCY[handoff.priority], -handoff.at.timestamp(), handoff.id))
