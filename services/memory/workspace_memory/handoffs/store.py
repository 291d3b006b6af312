"""One page of an inbox, whatever the number of handoffs."""

from typing import LiteralString

from ai_workspace.api.handoffs import InboxRequest
from ai_workspace.api.memory import Actor
from ai_workspace.api.tokens import ANY_AGENT
from ai_workspace.common.server.database import one
from workspace_memory.context import Context
from workspace_memory.model.handoffs import Handoff
from workspace_memory.store.derived import select_handoffs

# As `view.state_of` has it.
_IS_HELD: LiteralString = """(state = 'claimed' AND %(idle_since)s <= greatest(claimed_at, (
    SELECT (summary -> 'writers' ->> claimed_by)::timestamptz FROM topics WHERE key = topic)))"""
# One addressed by name is shown even to an agent that lacks what it requires, which can then say so.
_IS_OPEN_TO: LiteralString = """CASE WHEN recipient = %(any)s THEN %(is_owner)s OR folded_requires <@ %(capabilities)s
    ELSE folded_recipient = %(name)s END"""
_IS_THEIRS: LiteralString = f"CASE WHEN {_IS_HELD} THEN folded_claimant = %(name)s ELSE {_IS_OPEN_TO} END"
_IS_WAITING: LiteralString = "state IN ('open', 'claimed')"
_IN_STATE: dict[str | None, LiteralString] = {
    None: _IS_WAITING,
    "open": f"{_IS_WAITING} AND NOT {_IS_HELD}",
    "claimed": f"{_IS_WAITING} AND {_IS_HELD}",
    "closed": "state = 'closed'",
    "cancelled": "state = 'cancelled'",
}


def page(
    context: Context, actor: Actor, request: InboxRequest, topic: str | None, size: int
) -> tuple[list[Handoff], int]:
    """Also returns how many come after it."""
    whose: LiteralString = "folded_sender = %(name)s" if request.sent else _IS_THEIRS
    in_topic: LiteralString = "topic = %(topic)s" if topic else "true"
    where = f"{_IN_STATE[request.state]} AND {whose} AND {in_topic}"
    order: LiteralString = "at DESC, id" if request.state in ("closed", "cancelled") else "urgency, at DESC, id"
    values = {
        "name": actor.name.casefold(),
        "is_owner": actor.is_owner,
        "capabilities": [capability.casefold() for capability in actor.capabilities],
        "any": ANY_AGENT,
        "idle_since": context.now - context.settings.claim_lapse,
        "topic": topic,
        "offset": request.offset,
        "size": size,
    }
    found = select_handoffs(context.connection, f"{where} ORDER BY {order} OFFSET %(offset)s LIMIT %(size)s", values)
    if len(found) < size:
        return found, 0
    total = one(context.connection.execute(f"SELECT count(*) FROM handoffs WHERE {where}", values))["count"]
    return found, total - request.offset - size
