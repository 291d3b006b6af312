"""Reading handoffs, which changes nothing."""

from ai_workspace.api.handoffs import HandoffState, HandoffView, Inbox, InboxRequest
from ai_workspace.api.memory import Actor
from workspace_memory.context import Context
from workspace_memory.handoffs.rules import is_actor, is_open_to
from workspace_memory.handoffs.service import find
from workspace_memory.handoffs.view import state_of, view, with_remarks
from workspace_memory.model.handoffs import Handoff, most_urgent_first
from workspace_memory.store import derived as store
from workspace_memory.store import events

_PAGE = 100


def inbox(context: Context, actor: Actor, request: InboxRequest) -> Inbox:
    if request.handoff_id:
        return Inbox(results=[_in_full(context, request.handoff_id)])
    connection = context.connection
    topic = store.topic_named(connection, request.topic) if request.topic else None
    if request.topic and not topic:
        return Inbox(results=[])
    finished = request.state in ("closed", "cancelled")
    handoffs = store.select_handoffs(
        connection,
        "state = ANY(%s) AND topic = coalesce(%s, topic)",
        [[request.state] if finished else ["open", "claimed"], topic and topic.key],
    )
    topics = store.topics_with_keys(connection, {handoff.topic for handoff in handoffs})
    mine = [each for each in handoffs if _is_wanted(each, state_of(context, each, topics[each.topic]), actor, request)]
    ordered = sorted(mine, key=lambda handoff: handoff.at, reverse=True) if finished else most_urgent_first(mine)
    page = ordered[request.offset : request.offset + _PAGE]
    return Inbox(
        results=with_remarks(context, [view(context, handoff, topics[handoff.topic]) for handoff in page]),
        omitted=max(len(ordered) - request.offset - _PAGE, 0),
    )


def _is_wanted(handoff: Handoff, state: HandoffState, actor: Actor, request: InboxRequest) -> bool:
    if request.state not in (None, state):
        return False
    if request.sent:
        return is_actor(handoff.sender, actor)
    return is_actor(handoff.claimed_by, actor) if state == "claimed" else is_open_to(handoff, actor)


def _in_full(context: Context, handoff_id: str) -> HandoffView:
    handoff, topic = find(context.connection, handoff_id)
    [sent] = events.with_ids(context.connection, [handoff.id])
    [shown] = with_remarks(context, [view(context, handoff, topic)])
    shown.content, shown.action_items = "".join(sent.texts("content")), sent.texts("action_items")
    return shown
