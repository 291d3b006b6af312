"""A handoff's state, from the event that sent it and those that answered."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol, TypeVar, get_args

from ai_workspace.api.handoffs import HandoffState, HandoffType, Priority
from workspace_memory.model.bodies import Cancel, Claim, Close, Retract, Sending
from workspace_memory.model.event import Event, in_force

URGENCY = {priority: rank for rank, priority in enumerate(get_args(Priority))}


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
    claim_session: str = ""


def fold_handoff(sent: Event, topic: str, touching: Iterable[Event]) -> Handoff | None:
    """None for an event that sent no handoff, and once it is forgotten. `touching` target its summary."""
    body = sent.body
    if not isinstance(body, Sending) or not (summaries := sent.texts("summary")):
        return None
    handoff = Handoff(
        id=sent.id,
        topic=topic,
        at=sent.at,
        sender=sent.by,
        recipient=body.to,
        type=body.kind,
        priority=body.priority,
        summary=summaries[0],
        requires=body.requires,
        reply_to=body.handoff,
    )
    for event in in_force(touching):
        match event.body:
            case Cancel() | Retract():
                return replace(handoff, state="cancelled")
            case Close() | Sending():
                return replace(handoff, state="closed")
            # A claim names the one that it renews or takes over. Of two made apart on two servers, the first wins.
            case Claim(takes_over=taken) if taken == handoff.claim:
                handoff = replace(handoff, state="claimed", claim=event.id, claimed_by=event.by, claimed_at=event.at)
                handoff = replace(handoff, claim_session=event.session)
    return handoff


def most_urgent_first(handoffs: Iterable[WaitingT]) -> list[WaitingT]:
    return sorted(handoffs, key=lambda handoff: (URGENCY[handoff.priority], -handoff.at.timestamp(), handoff.id))
