from ai_workspace.api.handoffs import HandoffReceipt, HandoffRequest, HandoffType
from ai_workspace.api.memory import Actor, topic_key
from ai_workspace.api.tokens import ANY_AGENT
from ai_workspace.common.errors import NotFound
from ai_workspace.common.server.database import Connection
from workspace_memory.context import Context
from workspace_memory.handoffs import rules
from workspace_memory.handoffs.view import state_of
from workspace_memory.model.event import Body, Event
from workspace_memory.model.handoffs import Handoff
from workspace_memory.model.summary import Summary
from workspace_memory.repeats import RequestKey
from workspace_memory.screening import refuse_sensitive
from workspace_memory.store import derived as store
from workspace_memory.store import ledger

_REPLY_TYPES: dict[HandoffType, HandoffType] = {"REVIEW_REQUEST": "REVIEW_RESPONSE", "QUESTION": "ANSWER"}
_LEADS_TO = {"claim": "claimed", "close": "closed", "cancel": "cancelled"}
_NOT_KEPT = "Only send and reply carry text, so the summary and content were not saved."
_ALREADY_YOURS = "Your agent's name already holds this claim. If another session made it, leave the work to that one."


def act(context: Context, actor: Actor, request: HandoffRequest) -> HandoffReceipt:
    return (_send if request.action in ("send", "reply") else _move)(context, actor, request)


def find(connection: Connection, handoff_id: str | None) -> tuple[Handoff, Summary]:
    for handoff in store.select_handoffs(connection, "id = %s", [handoff_id]):
        return handoff, store.existing_topic(connection, handoff.topic)
    raise NotFound("No handoff has this id. workspace_inbox lists yours.", field="handoff_id")


def _send(context: Context, actor: Actor, request: HandoffRequest) -> HandoffReceipt:
    connection = context.connection
    refuse_sensitive(request.model_dump(exclude={"handoff_id", "request_id"}))
    key = RequestKey.of(actor, request)
    if key and (earlier := key.earlier(connection)):
        return _receipt(context, earlier[0].id, changed=False, warnings=earlier[1])
    lists = {
        "summary": [request.summary],
        "content": [request.content] if request.content else [],
        "action_items": request.action_items,
    }
    body: Body = {
        "lists": {name: texts for name, texts in lists.items() if texts},
        "priority": request.priority,
        "requires": request.requires,
        "model": request.model,
    }
    topic: Summary | None
    if request.action == "reply":
        answered, topic = find(connection, request.handoff_id)
        rules.check("reply", answered, state_of(context, answered, topic), actor)
        name, usual_type = topic.key, _REPLY_TYPES.get(answered.type, "STATUS_REPORT")
        body |= {"to": answered.sender, "type": request.type or usual_type, "handoff": answered.id}
    else:
        name = request.topic or ""
        topic = store.topic_named(connection, name)
        to = request.to if request.to and request.to.casefold() != ANY_AGENT else ANY_AGENT
        body |= {"to": to, "type": request.type or "STATUS_REPORT", "name": name if name != topic_key(name) else ""}
    event = Event.create("handoff", ledger.stamp(context.now, topic), topic_key(name), actor.name, body)
    ledger.append(connection, event)
    if key:
        key.record(connection, event)
    return _receipt(context, event.id, changed=True, warnings=[])


def _move(context: Context, actor: Actor, request: HandoffRequest) -> HandoffReceipt:
    assert request.action in ("claim", "close", "cancel")
    handoff, topic = find(context.connection, request.handoff_id)
    state = state_of(context, handoff, topic)
    warnings = [_NOT_KEPT] if request.summary or request.content or request.action_items else []
    if state == _LEADS_TO[request.action] != "claimed":
        return _receipt(context, handoff.id, changed=False, warnings=warnings)
    rules.check(request.action, handoff, state, actor)
    if state == _LEADS_TO[request.action]:
        return _receipt(context, handoff.id, changed=False, warnings=[*warnings, _ALREADY_YOURS])
    body = {"handoff": handoff.id, "takes_over": handoff.claim if request.action == "claim" else None}
    event = Event.create(request.action, ledger.stamp(context.now, topic), topic.key, actor.name, body)
    ledger.append(context.connection, event)
    return _receipt(context, handoff.id, changed=True, warnings=warnings)


def _receipt(context: Context, handoff_id: str, *, changed: bool, warnings: list[str]) -> HandoffReceipt:
    handoff, topic = find(context.connection, handoff_id)
    state = state_of(context, handoff, topic)
    return HandoffReceipt(handoff_id=handoff.id, changed=changed, topic=topic.key, state=state, warnings=warnings)
