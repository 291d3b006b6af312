"""A handoff and the replies that followed it are one thread."""

from collections.abc import Sequence

from ai_workspace.api.browse import Handoffs, PageRequest, Thread, ThreadLine
from ai_workspace.common.server.database import Connection
from workspace_memory.browse import store
from workspace_memory.browse.paging import page_of
from workspace_memory.context import Context
from workspace_memory.handoffs.service import find
from workspace_memory.handoffs.view import view, with_remarks
from workspace_memory.model.handoffs import Handoff, most_urgent_first
from workspace_memory.store import derived, events


def listing(context: Context, key: str | None, request: PageRequest) -> Handoffs:
    """Those that wait, most urgent first, and then a topic's finished ones."""
    found = store.handoffs(context.connection, key)
    answered = {each.reply_to for each in found}
    waiting = most_urgent_first(each for each in found if each.state in ("open", "claimed"))
    finished = [each for each in found if each.state in ("closed", "cancelled") and each.id not in answered]
    return lines(context, [*waiting, *sorted(finished, key=lambda each: (each.at, each.id), reverse=True)], request)


def lines(context: Context, last_messages: list[Handoff], request: PageRequest) -> Handoffs:
    page, omitted = page_of(request, last_messages)
    topics = derived.topics_with_keys(context.connection, {each.topic for each in page})
    known = _with_earlier(context.connection, page)
    results = []
    for handoff in page:
        topic, thread = topics[handoff.topic], _up_to(handoff, known)
        about = {"topic_name": topic.name, "opening": thread[0].summary, "messages": len(thread)}
        results.append(ThreadLine(**dict(view(context, handoff, topic)), **about))
    return Handoffs(results=results, omitted=omitted)


def thread(context: Context, handoff_id: str) -> Thread:
    connection = context.connection
    handoff, topic = find(connection, handoff_id)
    known = {each.id: each for each in store.handoffs(connection, topic.key)}
    ids = {each.id for each in _up_to(handoff, known)}
    messages = []
    for each in sorted(known.values(), key=lambda each: (each.at, each.id)):
        if each.id in ids or each.reply_to in ids:
            ids.add(each.id)
            messages.append(view(context, each, topic))
    sent = {event.id: event for event in events.with_ids(connection, ids)}
    for message in with_remarks(context, messages):
        event = sent[message.handoff_id]
        message.content, message.action_items = "".join(event.texts("content")), event.texts("action_items")
    return Thread(results=messages)


def _with_earlier(connection: Connection, handoffs: Sequence[Handoff]) -> dict[str, Handoff]:
    known: dict[str, Handoff] = {}
    while handoffs:
        known |= {each.id: each for each in handoffs}
        wanted = [each.reply_to for each in handoffs if each.reply_to and each.reply_to not in known]
        handoffs = derived.select_handoffs(connection, "id = ANY(%s)", [wanted]) if wanted else []
    return known


def _up_to(handoff: Handoff, known: dict[str, Handoff]) -> list[Handoff]:
    """From the first message. Ids from another server could form a circle."""
    chain = {handoff.id: handoff}
    while handoff.reply_to in known and handoff.reply_to not in chain:
        handoff = known[handoff.reply_to]
        chain[handoff.id] = handoff
    return list(reversed(chain.values()))
