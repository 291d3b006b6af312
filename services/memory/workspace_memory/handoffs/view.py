"""A handoff as it stands at this moment. That a claim has lapsed depends on the clock, so it is never stored."""

from ai_workspace.api.handoffs import HandoffState
from ai_workspace.common.client import Json
from workspace_memory.context import Context
from workspace_memory.model.handoffs import Handoff
from workspace_memory.model.summary import Summary


def state_of(context: Context, handoff: Handoff, topic: Summary) -> HandoffState:
    """A claim is idle when its holder has written nothing to the topic."""
    if handoff.state == "claimed" and handoff.claimed_at and handoff.claimed_by:
        last_seen = max(handoff.claimed_at, topic.writers.get(handoff.claimed_by, handoff.claimed_at))
        if context.now - last_seen > context.settings.claim_lapse:
            return "open"
    return handoff.state


def view(context: Context, handoff: Handoff, topic: Summary) -> Json:
    """In the shape of `HandoffView`."""
    state = state_of(context, handoff, topic)
    when_known = {
        "age_days": state in ("open", "claimed") and max((context.now - handoff.at).days, 0),
        "lapsed_claim_by" if state == "open" else "claimed_by": handoff.claimed_by,
        "requires": handoff.requires,
        "reply_to": handoff.reply_to,
    }
    return {
        "handoff_id": handoff.id,
        "topic": handoff.topic,
        "from": handoff.sender,
        "to": handoff.recipient,
        "type": handoff.type,
        "priority": handoff.priority,
        "state": state,
        "summary": handoff.summary,
        "at": context.time(handoff.at),
    } | {name: value for name, value in when_known.items() if value}
