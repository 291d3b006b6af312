"""A handoff as it stands at this moment. That a claim has lapsed depends on the clock, so it is never stored."""

from ai_workspace.api.handoffs import HandoffState, HandoffView, Remark
from workspace_memory.context import Context
from workspace_memory.model.bodies import Move, summary_id
from workspace_memory.model.fold import by_target
from workspace_memory.model.handoffs import Handoff
from workspace_memory.model.summary import Summary
from workspace_memory.store import events


def state_of(context: Context, handoff: Handoff, topic: Summary) -> HandoffState:
    """A claim is idle when its holder has written nothing to the topic."""
    if handoff.state == "claimed" and handoff.claimed_at and handoff.claimed_by:
        last_seen = max(handoff.claimed_at, topic.writers.get(handoff.claimed_by, handoff.claimed_at))
        if context.now - last_seen > context.settings.claim_lapse:
            return "open"
    return handoff.state


def view(context: Context, handoff: Handoff, topic: Summary) -> HandoffView:
    state = state_of(context, handoff, topic)
    is_waiting = state in ("open", "claimed")
    return HandoffView(
        handoff_id=handoff.id,
        topic=handoff.topic,
        sender=handoff.sender,
        to=handoff.recipient,
        type=handoff.type,
        priority=handoff.priority,
        state=state,
        summary=handoff.summary,
        at=context.time(handoff.at),
        age_days=max((context.now - handoff.at).days, 0) or None if is_waiting else None,
        claimed_by=None if state == "open" else handoff.claimed_by,
        lapsed_claim_by=handoff.claimed_by if state == "open" else None,
        requires=handoff.requires or None,
        reply_to=handoff.reply_to,
    )


def with_remarks(context: Context, views: list[HandoffView]) -> list[HandoffView]:
    touching = by_target(events.touching(context.connection, [summary_id(each.handoff_id) for each in views]))
    for each in views:
        for event in sorted(touching.get(summary_id(each.handoff_id), ()), key=lambda event: event.order):
            if isinstance(event.body, Move) and (
                said := [text for name in Move.list_names for text in event.texts(name)]
            ):
                each.remarks.append(Remark(by=event.by, at=context.time(event.at), text="\n".join(said)))
    return views
