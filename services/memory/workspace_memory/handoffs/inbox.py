"""Reading handoffs, which changes nothing."""

from ai_workspace.api.handoffs import HandoffView, Inbox, InboxRequest
from ai_workspace.api.memory import Actor
from workspace_memory.context import Context
from workspace_memory.handoffs import store
from workspace_memory.handoffs.service import find
from workspace_memory.handoffs.view import view, with_remarks
from workspace_memory.store import derived, events

_PAGE = 100


def inbox(context: Context, actor: Actor, request: InboxRequest) -> Inbox:
    if request.handoff_id:
        return Inbox(results=[_in_full(context, request.handoff_id)])
    connection = context.connection
    topic = derived.topic_named(connection, request.topic) if request.topic else None
    if request.topic and not topic:
        return Inbox(results=[])
    page, omitted = store.page(context, actor, request, topic.key if topic else None, _PAGE)
    topics = derived.topics_with_keys(connection, {handoff.topic for handoff in page})
    views = [view(context, handoff, topics[handoff.topic]) for handoff in page]
    return Inbox(results=with_remarks(context, views), omitted=omitted)


def _in_full(context: Context, handoff_id: str) -> HandoffView:
    handoff, topic = find(context.connection, handoff_id)
    [sent] = events.with_ids(context.connection, [handoff.id])
    [shown] = with_remarks(context, [view(context, handoff, topic)])
    shown.content, shown.action_items = "".join(sent.texts("content")), sent.texts("action_items")
    return shown
