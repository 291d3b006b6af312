from collections.abc import Sequence

from ai_workspace.api.errors import NotFound
from ai_workspace.api.handoffs import HandoffReceipt, HandoffRequest, HandoffType
from ai_workspace.api.memory import Actor
from ai_workspace.api.tokens import ANY_AGENT
from ai_workspace.common.server.database import Connection
from workspace_memory.context import Context
from workspace_memory.handoffs import rules
from workspace_memory.handoffs.view import state_of
from workspace_memory.model.bodies import Cancel, Claim, Close, Lists, Move, Sending
from workspace_memory.model.event import Event, session_key
from workspace_memory.model.handoffs import Handoff
from workspace_memory.model.summary import Summary
from workspace_memory.repeats import RequestKey
from workspace_memory.screening import masked, refuse_sensitive
from workspace_memory.store import derived, events, ledger
from workspace_memory.store.locks import Scope

_REPLY_TYPES: dict[HandoffType, HandoffType] = {"REVIEW_REQUEST": "REVIEW_RESPONSE", "QUESTION": "ANSWER"}
_LEADS_TO = {"claim": "claimed", "close": "closed", "cancel": "cancelled"}
_RENEWED = "Your agent's name already holds this claim, now renewed. If another session made it, leave the work to it."


def scope_of(actor: Actor, request: HandoffRequest) -> Scope:
    key = RequestKey.of(actor, request)
    others = [key.key] if key else []
    if request.action == "send":
        return Scope(names=[request.topic or ""], others=others)
    return Scope(events=[request.handoff_id or ""], others=others)


def act(context: Context, actor: Actor, request: HandoffRequest) -> HandoffReceipt:
    refuse_sensitive(request.model_dump(include={"topic", "to", "requires", "model"}))
    request, masks = masked(request, ("summary", "content", "action_items"))
    key = RequestKey.of(actor, request)
    if key and (earlier := key.earlier(context.connection)):
        handoff_id = earlier.body.handoff if isinstance(earlier.body, Move) else earlier.id
        receipt = _receipt(context, handoff_id, changed=False)
    else:
        event, receipt = (_send if request.action in ("send", "reply") else _move)(context, actor, request)
        if key and event:
            key.record(context.connection, event)
    return receipt.model_copy(
        update={"masked": masks, "closed": request.handoff_id if request.action == "reply" else None}
    )


def find(connection: Connection, handoff_id: str | None) -> tuple[Handoff, Summary]:
    for handoff in derived.select_handoffs(connection, "id = %s", [handoff_id]):
        return handoff, derived.topics_with_keys(connection, [handoff.topic])[handoff.topic]
    raise NotFound("No handoff has this id. workspace_inbox lists yours.", field="handoff_id")


def agent_of_model(connection: Connection, model: str) -> str | None:
    """The agent that last gave this as its model."""
    where = "body ? 'model' AND lower(body ->> 'model') = lower(%s) ORDER BY at DESC LIMIT 1"
    return next((event.by for event in events.select(connection, where, model)), None)


def _send(context: Context, actor: Actor, request: HandoffRequest) -> tuple[Event, HandoffReceipt]:
    connection, answered, name = context.connection, None, None
    topic: Summary | None
    if request.action == "reply":
        answered, topic = find(connection, request.handoff_id)
        rules.check("reply", answered, state_of(context, answered, topic), actor)
        key, to, usual_type = topic.key, answered.sender, _REPLY_TYPES.get(answered.type, "STATUS_REPORT")
    else:
        key, topic = derived.filing(connection, request.topic or "")
        name = request.topic if request.topic != key else None
        to = request.to if request.to and request.to.casefold() != ANY_AGENT else ANY_AGENT
        usual_type = "STATUS_REPORT"
    body = Sending(
        lists=_texts(request, "summary"),
        name=name,
        model=request.model or None,
        to=to,
        type=request.type or usual_type,
        priority=request.priority,
        requires=request.requires,
        handoff=answered.id if answered else None,
    )
    event = Event.create(body, ledger.stamp(context.now, topic), key, actor.name)
    ledger.append(connection, event)
    return event, _receipt(context, event.id, changed=True)


def _move(context: Context, actor: Actor, request: HandoffRequest) -> tuple[Event | None, HandoffReceipt]:
    handoff, topic = find(context.connection, request.handoff_id)
    state, said = state_of(context, handoff, topic), _texts(request, "remark")
    is_so_already = state == _LEADS_TO[request.action]
    # Words that come with it are never dropped in silence: the check then refuses them.
    if is_so_already and state != "claimed" and not said:
        return None, _receipt(context, handoff.id, changed=False)
    rules.check(request.action, handoff, state, actor)
    body: Move
    session = ""
    if request.action == "claim":
        session = session_key(actor.name, request.session) if request.session else ""
        if is_so_already:
            rules.check_session(handoff, session)
        body = Claim(handoff=handoff.id, lists=said, takes_over=handoff.claim)
    else:
        body = (Close if request.action == "close" else Cancel)(handoff=handoff.id, lists=said)
    event = Event.create(body, ledger.stamp(context.now, topic), topic.key, actor.name, session=session)
    ledger.append(context.connection, event)
    may_be_anothers = is_so_already and not (session and handoff.claim_session)
    warnings = [_RENEWED] if may_be_anothers else []
    return event, _receipt(context, handoff.id, changed=not is_so_already, warnings=warnings)


def _texts(request: HandoffRequest, summary_as: str) -> Lists:
    lists: Lists = {
        summary_as: [request.summary],
        "content": [request.content],
        "action_items": [*request.action_items],
    }
    return {name: texts for name, texts in lists.items() if any(texts)}


def _receipt(context: Context, handoff_id: str, *, changed: bool, warnings: Sequence[str] = ()) -> HandoffReceipt:
    handoff, topic = find(context.connection, handoff_id)
    state = state_of(context, handoff, topic)
    return HandoffReceipt(handoff_id=handoff.id, changed=changed, topic=topic.key, state=state, warnings=[*warnings])
