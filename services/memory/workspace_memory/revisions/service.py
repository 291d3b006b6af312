import re

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.memory import Actor
from ai_workspace.api.notes import Miss, Revise, Revision
from ai_workspace.common.server.database import Connection
from workspace_memory import references
from workspace_memory.context import Context, Memory
from workspace_memory.handoffs import rules as handoff_rules
from workspace_memory.model.bodies import (
    PREFERENCES,
    AboutItems,
    Body,
    Forget,
    Pin,
    Retract,
    Staging,
    Unpin,
    summary_id,
)
from workspace_memory.model.event import Event
from workspace_memory.model.items import wording_of
from workspace_memory.model.kinds import KINDS, LASTING, PINNABLE
from workspace_memory.model.summary import Summary
from workspace_memory.publication.service import publish_tombstone
from workspace_memory.revisions import forgetting, naming, store
from workspace_memory.revisions.mentions import mentions
from workspace_memory.store import derived, events, ledger
from workspace_memory.store.locks import Scope
from workspace_memory.unsaved import service as unsaved

_COPIES_REMAIN = "Erased from this server's memory. Backups made earlier still hold it."
_HISTORY_REMAINS = (
    "If Git sync is on, it leaves the repository's current files, and other servers, at their next sync. "
    'Git history still holds what was published: "Forgetting" in docs/sync.md says how to remove it there.'
)
_MERGED = "The two may contradict each other. In a moment, recall the topic and settle the items that have `later`."
_MENTIONED = "The items under still_mentioned hold some of its words, and were left. Forget those that should go too."

Change = tuple[Body | None, list[Miss]]


def revise(memory: Memory, actor: Actor, request: Revise) -> Revision:
    erased: list[str] = []
    with memory.writing(_scope_of(request)) as context:
        revision = _revise(context, actor, request, erased)
    memory.review_wanted.set()
    if erased or revision.unmatched:
        with memory.reading() as context:
            references.add_candidates(context.connection, revision.topic or "", revision.unmatched, LASTING)
            revision.still_mentioned = mentions(context.connection, erased)
        revision.warnings += [_MENTIONED] if revision.still_mentioned else []
    return revision


def _scope_of(request: Revise) -> Scope:
    """Any of the references may be a handoff's id."""
    names = [name for name in (request.topic, request.into) if name]
    handoffs = [each for each in request.items if re.fullmatch("[0-9a-f]{24}", each)]
    return Scope(names, items=references.ids_among(request.items), events=handoffs)


def _revise(context: Context, actor: Actor, request: Revise, erased: list[str]) -> Revision:
    """Adds to `erased` the texts that it forgets."""
    connection = context.connection
    named = _with_handoffs_as_items(connection, request.items)
    topic = _topic_meant(connection, request, named)
    if topic is None:
        return Revision(changed=False, unmatched=[Miss(text=text, candidates=[]) for text in named])
    # An unmerge is about the topic that comes back, and so is filed under its name.
    key = derived.filing(connection, request.topic or "")[0] if request.action == "unmerge" else topic.key
    other = derived.topic_named(connection, request.into) if request.into else None
    body, misses = _change(connection, actor, request, topic, key, named, erased)
    if body is None:
        return Revision(changed=False, topic=topic.key, stage=topic.stage, unmatched=misses)
    event = Event.create(body, ledger.stamp(context.now, topic, other), key, actor.name)
    ledger.append(connection, event)
    warnings = []
    if isinstance(body, Forget):
        unsaved.forget(connection, topic.key, whole_topic=body.whole_topic)
        warnings = [_COPIES_REMAIN, _HISTORY_REMAINS] if publish_tombstone(context, event) else [_COPIES_REMAIN]
    if request.action == "merge":
        warnings = [_MERGED]
    after = derived.topic_keyed(connection, key) or topic
    return Revision(
        id=event.id,
        changed=True,
        topic=after.key,
        stage=after.stage if after.is_listed else None,
        items=body.items if named and isinstance(body, AboutItems) else [],
        unmatched=misses,
        warnings=warnings,
    )


def _change(
    connection: Connection, actor: Actor, request: Revise, topic: Summary, key: str, named: list[str], erased: list[str]
) -> Change:
    """The event's body, unless nothing would change, and the references that named nothing."""
    match request.action:
        case "retract":
            return _retraction(connection, actor, topic, named)
        case "pin" | "unpin":
            return _pinning(connection, topic, named, is_pin=request.action == "pin")
        case "forget":
            return _tombstone(connection, topic, named, erased)
        case "rename":
            return naming.rename(connection, topic, request.into or ""), []
        case "merge":
            return naming.merge(connection, topic, request.into or ""), []
        case "unmerge":
            return naming.unmerge(connection, key, topic), []
        case "stage":
            unchanged = request.stage == topic.stage and request.stage in ("archive", topic.last_stage[1])
            return None if unchanged or not request.stage else Staging(stage=request.stage), []


def _with_handoffs_as_items(connection: Connection, named: list[str]) -> list[str]:
    handoffs = {handoff.id for handoff in derived.select_handoffs(connection, "id = ANY(%s)", [named])}
    return [summary_id(each) if each in handoffs else each for each in named]


def _topic_meant(connection: Connection, request: Revise, named: list[str]) -> Summary | None:
    ids = references.ids_among(named)
    items = derived.items_with_ids(connection, ids)
    keys = {item.topic for item in items}
    # A briefing shows preferences beside its topic, so that topic's name may come with their ids.
    if request.topic and not (named and len(items) == len(named) and keys == {PREFERENCES}):
        return derived.existing_topic(connection, request.topic)
    if len(ids) < len(named):
        raise InvalidRequest("Add topic to name items by their text, or use their ids.", field="topic")
    if request.action == "forget" and (rest := set(ids) - {item.id for item in items}):
        holding = events.with_other_text(connection, rest)
        keys |= {topic.key for event in holding if (topic := derived.topic_keyed(connection, event.topic))}
    if len(keys) > 1:
        raise InvalidRequest("These items are in different topics. Revise one topic in a call.", field="items")
    return derived.topic_keyed(connection, keys.pop()) if keys else None


def _retraction(connection: Connection, actor: Actor, topic: Summary, named: list[str]) -> Change:
    found = references.resolve(connection, topic.key, named, KINDS, ("current", "done", "replaced"))
    # Retracting a handoff's summary cancels it, and so takes the same right.
    for handoff in derived.select_handoffs(connection, "id = ANY(%s)", [[item.event for item in found.items]]):
        handoff_rules.check("cancel", handoff, "open", actor)
    return Retract(items=found.ids) if found.ids else None, found.misses


def _pinning(connection: Connection, topic: Summary, named: list[str], *, is_pin: bool) -> Change:
    found = references.resolve(connection, topic.key, named, PINNABLE)
    ids = sorted({item.id for item in found.items if (item.kind == "rule") != is_pin})
    return (Pin if is_pin else Unpin)(items=ids) if ids else None, found.misses


def _tombstone(connection: Connection, topic: Summary, named: list[str], erased: list[str]) -> Change:
    if not named:
        erased.append(topic.name)
        return forgetting.whole_topic(events.of_topic(connection, topic.key)), []
    own = _holding(connection, topic.key, named)
    ids, missed = forgetting.named_text(own, named)
    texts = list(dict.fromkeys(slot.text for event in own for slot in event.slots() if slot.id in ids))
    erased += texts
    own += store.perhaps_quoting(connection, topic.key, forgetting.quotable(texts))
    return forgetting.some_items(own, ids) if ids else None, [Miss(text=text, candidates=[]) for text in missed]


def _holding(connection: Connection, topic: str, named: list[str]) -> list[Event]:
    """Among them are all the topic's events with text that these name, by its id or by its wording."""
    others = store.with_other_text(connection, topic)
    texts = [*named, *(slot.text for event in others for slot in event.slots() if slot.id in named)]
    texts += [item.text for item in derived.items_with_ids(connection, references.ids_among(named))]
    worded = store.with_wordings(connection, topic, [*map(wording_of, texts)])
    return [*others, *worded, *store.answers_to(connection, worded)]
