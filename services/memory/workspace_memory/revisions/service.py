from ai_workspace.api.memory import Actor, topic_key
from ai_workspace.api.notes import Miss, Revise, Revision
from ai_workspace.common.errors import Conflict, InvalidRequest
from ai_workspace.common.server.database import Connection
from workspace_memory import references
from workspace_memory.context import Context
from workspace_memory.model.event import Body, Event, summary_id
from workspace_memory.model.items import KINDS, OTHER_LISTS
from workspace_memory.model.summary import Summary
from workspace_memory.publication.service import publish_tombstone
from workspace_memory.revisions import forgetting
from workspace_memory.screening import refuse_sensitive
from workspace_memory.store import derived as state
from workspace_memory.store import events, ledger

_COPIES_REMAIN = "Erased from this server's memory. Backups made earlier still hold it."
_HISTORY_REMAINS = (
    "If Git sync is on, it leaves the repository's current files, and other servers, at their next sync. "
    'Git history still holds what was published: "Forgetting" in docs/sync.md says how to remove it there.'
)


def revise(context: Context, actor: Actor, request: Revise) -> Revision:
    connection = context.connection
    named = _with_handoffs_as_items(connection, request.items)
    topic = (
        state.existing_topic(connection, request.topic)
        if request.topic
        else _topic_of_items(connection, request.action, named)
    )
    if topic is None:
        return Revision(changed=False, unmatched=[Miss(text=text, candidates=[]) for text in named])
    other, misses = None, list[Miss]()
    match request.action:
        case "retract":
            body, misses = _retraction(connection, topic, named)
        case "forget":
            body, misses = _tombstone(connection, topic, named)
        case "rename" | "merge":
            body, other = _about_names(connection, request, topic)
        case "stage":
            unchanged = request.stage == topic.stage and request.stage in ("archive", topic.last_stage[1])
            body = {} if unchanged else {"stage": request.stage}
    if not body:
        return Revision(changed=False, topic=topic.key, stage=topic.stage, unmatched=misses)
    event = Event.create(request.action, ledger.stamp(context.now, topic, other), topic.key, actor.name, body)
    ledger.append(connection, event)
    warnings = []
    if request.action == "forget":
        warnings = [_COPIES_REMAIN, _HISTORY_REMAINS] if publish_tombstone(context, event) else [_COPIES_REMAIN]
    after = state.topic_named(connection, topic.key) or topic
    return Revision(
        id=event.id,
        changed=True,
        topic=after.key,
        stage=after.stage if after.has_text else None,
        items=body.get("items", []) if named else [],
        unmatched=misses,
        warnings=warnings,
    )


def _with_handoffs_as_items(connection: Connection, named: list[str]) -> list[str]:
    handoffs = {handoff.id for handoff in state.select_handoffs(connection, "id = ANY(%s)", [named])}
    return [summary_id(each) if each in handoffs else each for each in named]


def _topic_of_items(connection: Connection, action: str, named: list[str]) -> Summary | None:
    ids = references.ids_among(named)
    if len(ids) < len(named):
        raise InvalidRequest("Add topic to name items by their text, or use their ids.", field="topic")
    items = state.items_with_ids(connection, ids)
    keys = {item.topic for item in items}
    if action == "forget" and (rest := set(ids) - {item.id for item in items}):
        # No index leads from such an id to its event, but few events have these lists.
        holding = (
            event
            for event in events.with_lists(connection, OTHER_LISTS)
            if any(slot.id in rest for slot in event.slots())
        )
        keys |= {topic.key for event in holding if (topic := state.topic_named(connection, event.topic))}
    if len(keys) > 1:
        raise InvalidRequest("These items are in different topics. Revise one topic in a call.", field="items")
    return state.topic_named(connection, keys.pop()) if keys else None


def _retraction(connection: Connection, topic: Summary, named: list[str]) -> tuple[Body, list[Miss]]:
    found = references.resolve(connection, topic.key, named, KINDS.values(), ("current", "done", "replaced"))
    return {"items": found.ids} if found.ids else {}, found.misses


def _tombstone(connection: Connection, topic: Summary, named: list[str]) -> tuple[Body, list[Miss]]:
    own = events.of_topic(connection, topic.key)
    if not named:
        return forgetting.whole_topic(own), []
    ids, missed = forgetting.named_text(own, named)
    return forgetting.some_items(own, ids) if ids else {}, references.misses(
        connection, topic.key, missed, KINDS.values()
    )


def _about_names(connection: Connection, request: Revise, topic: Summary) -> tuple[Body, Summary | None]:
    assert request.into is not None
    if request.action == "merge":
        target = state.existing_topic(connection, request.into, field="into")
        return {} if target.key == topic.key else {"into": target.key}, target
    refuse_sensitive({"into": request.into})
    other = state.topic_named(connection, request.into)
    if other and other.has_text and other.key != topic.key:
        raise Conflict("Another topic has or had this name. Use merge to join the two.", field="into")
    return {} if request.into == topic.name else {"into": topic_key(request.into), "name": request.into}, other
