"""Who may do what with a handoff."""

from ai_workspace.api.errors import Conflict, NotAllowed
from ai_workspace.api.handoffs import HandoffState
from ai_workspace.api.memory import Actor
from ai_workspace.api.tokens import ANY_AGENT
from workspace_memory.model.handoffs import Handoff


def is_actor(name: str | None, actor: Actor) -> bool:
    return name is not None and name.casefold() == actor.name.casefold()


def check(action: str, handoff: Handoff, state: HandoffState, actor: Actor) -> None:
    if state in ("closed", "cancelled"):
        raise Conflict(f"This handoff is already {state}.", field="handoff_id")
    sent_it = is_actor(handoff.sender, actor) or actor.is_owner
    if action == "cancel" and not sent_it:
        raise NotAllowed("Only its sender can cancel a handoff. Reply to it or close it.", field="handoff_id")
    if action in ("cancel", "close") and sent_it:
        return
    if handoff.recipient != ANY_AGENT and not (is_actor(handoff.recipient, actor) or actor.is_owner):
        raise NotAllowed(f"This handoff is addressed to {handoff.recipient}. Leave it to them.", field="handoff_id")
    if state == "claimed" and not is_actor(handoff.claimed_by, actor):
        raise Conflict(f"{handoff.claimed_by} has claimed this handoff. Leave it to them.", field="handoff_id")
    if (action == "claim" or handoff.recipient == ANY_AGENT) and (lacking := _lacking(handoff, actor)):
        raise NotAllowed(f"This handoff requires {', '.join(lacking)}, which your token lacks.", field="handoff_id")


def check_session(handoff: Handoff, session: str) -> None:
    """Two windows of one client share a token, and so a name."""
    if session and handoff.claim_session not in ("", session):
        raise Conflict("Another session of yours has claimed this handoff. Leave it to that one.", field="handoff_id")


def _lacking(handoff: Handoff, actor: Actor) -> list[str]:
    declared = {capability.casefold() for capability in actor.capabilities}
    return [] if actor.is_owner else [each for each in handoff.requires if each.casefold() not in declared]
