from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time, timedelta

from ai_workspace.api.browse import (
    Activity,
    AnyTopicRequest,
    Chains,
    Day,
    FullItem,
    Handoffs,
    Items,
    ListRequest,
    Moment,
    PageRequest,
    Timeline,
    TopicHead,
    TopicPageRequest,
)
from ai_workspace.api.causes import Cause
from ai_workspace.api.errors import NotFound
from ai_workspace.api.memory import Actor
from ai_workspace.api.notes import LISTS
from ai_workspace.api.scans import Fingerprint
from workspace_memory import references
from workspace_memory.browse import review, store, threads
from workspace_memory.browse.chains import chains
from workspace_memory.browse.paging import page_of, past
from workspace_memory.browse.view import in_full, newest_holding
from workspace_memory.context import Context
from workspace_memory.model.bodies import PREFERENCES, Naming, Note, Rename, Staging, Written
from workspace_memory.model.event import Event
from workspace_memory.model.items import Item
from workspace_memory.model.kinds import KIND_IN_LIST, LASTING
from workspace_memory.store import derived as state
from workspace_memory.undo.service import can_undo, undone_in

Documents = Sequence[Fingerprint] | None

# Search has to look at each of these files, so only the newest are checked.
_MAX_DOCUMENTS = 500


def activity(context: Context, count: int) -> Activity:
    today = context.local(context.now).date()
    days = [today + timedelta(days=step) for step in range(1 - count, 2)]
    bounds = [datetime.combine(day, time(), context.settings.time_zone) for day in days]
    results = [Day(day=day, writes={}) for day in days[:-1]]
    for row in store.writes_by_day(context.connection, bounds):
        results[row["day"] - 1].writes[row["by"]] = row["count"]
    return Activity(results=results)


def head(context: Context, name: str) -> TopicHead:
    topic = state.existing_topic(context.connection, name)
    assert topic.updated is not None
    return TopicHead(
        topic=topic.key,
        name=topic.name,
        repo=topic.repo or None,
        stage=topic.stage,
        updated=context.time(topic.updated),
        writers=sorted(topic.writers, key=topic.writers.__getitem__, reverse=True),
        merged=store.merged_into(context.connection, topic.key),
        twins=review.twins_in(context, topic),
    )


def item(context: Context, item_id: str, documents: Documents) -> Items:
    found = state.items_with_ids(context.connection, references.ids_among([item_id]))
    if not found:
        raise NotFound(Cause.NO_ITEM, field="id")
    return Items(results=in_full(context, found, documents), omitted=0, evidence_ids=_evidence_ids(found))


def whole_list(context: Context, request: ListRequest, documents: Documents) -> Items:
    connection = context.connection
    if request.name not in ("rules", *LISTS):
        raise NotFound("A topic has no such list.", field="name")
    topic, kind = state.existing_topic(connection, request.topic), KIND_IN_LIST[request.name]
    if kind in LASTING:
        page, total = store.listed_page(connection, topic.key, kind, request.offset, request.limit)
        omitted = past(request, total)
    else:
        page, omitted = page_of(request, newest_holding(context, topic).get(kind, []))
    return Items(results=in_full(context, page, documents), omitted=omitted, evidence_ids=_evidence_ids(page))


def changed_evidence(context: Context, request: AnyTopicRequest, documents: Documents) -> Items:
    """Current decisions that rest on a file which has since changed or gone."""
    cited = store.decisions_with_evidence(context.connection, _key(context, request), _MAX_DOCUMENTS)
    shown = in_full(context, cited, documents)
    shaken = [each for each in shown if any(file.state in ("changed", "missing") for file in each.evidence)]
    page, omitted = page_of(request, shaken)
    return Items(results=page, omitted=omitted, evidence_ids=_evidence_ids(cited))


def preferences(context: Context, request: PageRequest) -> Items:
    page, total = store.listed_page(context.connection, PREFERENCES, "preference", request.offset, request.limit)
    return Items(results=in_full(context, page), omitted=past(request, total), evidence_ids=[])


def timeline(context: Context, actor: Actor, request: TopicPageRequest) -> Timeline:
    topic = state.existing_topic(context.connection, request.topic)
    events, total = store.events_page(context.connection, topic.key, request.offset, request.limit)
    items = {each.id: each for each in in_full(context, _items_named_in(context, events))}
    undoable = {event.id for event in events if can_undo(event, actor)}
    undoable -= undone_in(context.connection, topic.key) if undoable else set()
    moments = [_moment(context, event, items, is_undoable=event.id in undoable) for event in events]
    return Timeline(results=moments, omitted=past(request, total))


def replaced_decisions(context: Context, request: TopicPageRequest) -> Chains:
    topic = state.existing_topic(context.connection, request.topic)
    events = store.replacing_events(context.connection, topic.key)
    undone = undone_in(context.connection, topic.key)
    events = [event for event in events if event.id not in undone]
    page, omitted = page_of(request, chains(events, {each.id: each for each in _items_named_in(context, events)}))
    return Chains(results=[in_full(context, chain) for chain in page], omitted=omitted)


def handoffs(context: Context, request: AnyTopicRequest) -> Handoffs:
    return threads.listing(context, _key(context, request), request)


def _moment(context: Context, event: Event, items: Mapping[str, FullItem], *, is_undoable: bool) -> Moment:
    body = event.body
    return Moment(
        id=event.id,
        can_undo=is_undoable,
        type=event.type,
        at=context.time(event.at),
        by=event.by,
        model=body.model if isinstance(body, Written) else None,
        subject=_subject(event),
        settles=isinstance(body, Note) and bool(body.keep or body.apart),
        written=[
            items[slot.id] for slot in event.slots() if slot.id in items and not slot.list_name.startswith("unmatched")
        ],
        touched=[items[id] for id in _touched(event) if id in items],
        unlisted_done=event.texts("unmatched_done"),
    )


def _subject(event: Event) -> str | None:
    match event.body:
        case Rename(name=name) | Naming(into=name):
            return f"{event.topic} {'←' if event.type == 'unmerge' else '→'} {name}"
        case Staging(stage=stage):
            return stage
    return None


def _touched(event: Event) -> list[str]:
    # A tombstone also names the items that quoted what it erased, and those are not to be pointed at.
    if event.type == "forget":
        return []
    return [id for id, _ in event.body.endings()] if event.type == "note" else event.targets


def _items_named_in(context: Context, events: Iterable[Event]) -> list[Item]:
    ids = [id for event in events for id in (*(slot.id for slot in event.slots()), *_touched(event))]
    return state.items_with_ids(context.connection, ids)


def _evidence_ids(items: Iterable[Item]) -> list[str]:
    return list(dict.fromkeys(each["id"] for item in items for each in item.evidence or ()))[:_MAX_DOCUMENTS]


def _key(context: Context, request: AnyTopicRequest) -> str | None:
    return state.existing_topic(context.connection, request.topic).key if request.topic else None
