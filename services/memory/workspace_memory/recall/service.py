from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from pydantic_core import to_json

from ai_workspace.api.memory import TRUST, Actor
from ai_workspace.api.notes import LISTS
from ai_workspace.api.recall import RecallRequest
from ai_workspace.api.scans import Fingerprint
from ai_workspace.common.client import Json
from ai_workspace.common.errors import InvalidRequest
from workspace_memory.context import Context
from workspace_memory.recall import loading, store
from workspace_memory.recall.briefing import SMALLEST_ENTRY, Layout
from workspace_memory.recall.budget import Draft, fit
from workspace_memory.recall.finding import Found, find_topics, recent_topics
from workspace_memory.recall.question import Question, period_bounds, read_question
from workspace_memory.similarity import nearest_names
from workspace_memory.store import derived as state

_WARM = timedelta(days=3)
_SUGGESTIONS = 5
# A topic beside the best one gets this much of the budget, roughly, and this many items of a kind.
_BYTES_FOR_A_RUNNER_UP = 1300
_ITEMS_FOR_A_RUNNER_UP = 3
_BYTES_FOR_A_PEER = 450
_MAX_TOPICS = 40
_MAX_DOCUMENTS = 100


def recall(context: Context, actor: Actor, request: RecallRequest, documents: Sequence[Fingerprint] | None) -> Json:
    """In the shape of `Recall`. Until `documents` are given, `evidence_ids` tells the gateway which to ask about."""
    since, until = context.instant(request.since), context.instant(request.as_of, end_of_day=True)
    if since and until and since >= until:
        raise InvalidRequest("Make since earlier than as_of.", field="since")
    layout = Layout(context, actor, request, {document.id: document for document in documents or ()}, since, until)
    question = read_question(request.query)
    found = find_topics(context.connection, question, until)
    # "What did we ship today?" is still about today when no note says "ship".
    is_general = not found and (not question.words or bool(question.period or question.stage))
    are_peers = is_general and bool(question.lists or question.period or question.stage or since)
    limit = min(request.budget // (_BYTES_FOR_A_PEER if are_peers else _BYTES_FOR_A_RUNNER_UP) + 1, _MAX_TOPICS)
    total = len(found)
    if is_general:
        if question.period and not (since or until):
            start, end = period_bounds(question.period, context.local(context.now))
            layout = replace(layout, since=start - timedelta(microseconds=1), until=end)
        found, total = recent_topics(context.connection, question, layout.since, layout.until, limit)
    shown = list(zip(found, _load(layout, found[:limit], are_peers=are_peers), strict=False))
    total -= sum(not loaded.summary.has_text for _, loaded in shown)
    shown = [(each, loaded) for each, loaded in shown if loaded.summary.has_text]
    if not shown:
        return _nothing(context, question, request.budget)
    drafts = [layout.draft(each, loaded) for each, loaded in shown]
    for rank, draft in enumerate(drafts):
        _set_turns(draft, question, rank, are_peers=are_peers)
    times = {item.id: item.at for each, loaded in shown for item in (*loaded.items, *(hit.item for hit in each.hits))}
    updated = {loaded.summary.key: loaded.summary.updated or context.now for _, loaded in shown}
    # Until the results are known, room is kept for the longest name that their layer can have.
    is_warm = _layer(context.now, [*times.values(), *updated.values()]) == "warm"
    reply = _filled(drafts, total, request.budget, "warm" if is_warm else "refined")
    instants = [times[id] for id in _ids_in(reply["results"])] or [updated[each["topic"]] for each in reply["results"]]
    reply["layer"] = _layer(context.now, instants)
    if documents is None and (ids := _evidence_ids(drafts)):
        reply["evidence_ids"] = ids
    return reply


def _load(layout: Layout, found: Sequence[Found], *, are_peers: bool) -> list[loading.Loaded]:
    connection, request, topics = layout.context.connection, layout.request, [each.topic for each in found]
    if request.as_of or request.depth != "brief":
        return [loading.replayed(connection, topic, layout.until if request.as_of else None) for topic in topics]
    if layout.since:
        return [loading.changed_since(connection, topic, layout.since) for topic in topics]
    most = request.budget // SMALLEST_ENTRY
    per_kind = {
        topic.key: most if are_peers or not rank else _ITEMS_FOR_A_RUNNER_UP for rank, topic in enumerate(topics)
    }
    return loading.present(connection, topics, per_kind)


def _set_turns(draft: Draft, question: Question, rank: int, *, are_peers: bool) -> None:
    for section in draft.sections:
        is_asked_for = section.name in question.lists
        if is_asked_for:
            section.step /= 3
        if are_peers:
            if question.lists and not is_asked_for and section.name in (*LISTS, "matches", "handoffs"):
                section.entries = []
            # Every topic is named before any is described at length.
            section.start += 0 if is_asked_for or (section.name == "status" and not question.lists) else 1
        elif rank:
            is_gist = section.name in ("matches", "status", "next", "name")
            section.start += 1 + rank / 100 if is_gist else 4 * rank
            section.step *= 4 * rank


def _filled(drafts: Sequence[Draft], total: int, budget: int, layer: str) -> Json:
    reply: Json = {"ok": True, "layer": layer, "results": [], "trust": TRUST}
    if total > 1:
        reply["omitted"] = {"results": total}
    reply["results"] = fit(drafts, budget - len(to_json(reply)))
    reply.pop("omitted", None)
    left_out = total - len(reply["results"])
    return reply | {"omitted": {"results": left_out}} if left_out else reply


def _layer(now: datetime, instants: Sequence[datetime]) -> str:
    return "warm" if now - min(instants) <= _WARM else "mixed" if now - max(instants) <= _WARM else "refined"


def _ids_in(results: Sequence[Json]) -> list[str]:
    entries = (entry for result in results for name in (*LISTS, "matches", "log") for entry in result.get(name, ()))
    return [entry["id"] for entry in entries if "id" in entry]


def _evidence_ids(drafts: Sequence[Draft]) -> list[str]:
    """Those of the shown entries first. The others' may be shown once the entries' true sizes are known."""
    entries = sorted(
        (position not in section.shown, position, each["id"])
        for draft in drafts
        for section in draft.sections
        if section.name in ("decisions", "status", "matches")
        for position, entry in enumerate(section.entries)
        for each in entry.get("evidence", ())
    )
    return list(dict.fromkeys(id for _, _, id in entries))[:_MAX_DOCUMENTS]


def _nothing(context: Context, question: Question, budget: int) -> Json:
    wanted = "".join(word.text for word in question.words)
    near = nearest_names(wanted, state.all_names(context.connection), _SUGGESTIONS) if wanted else []
    newest = [topic.key for topic in store.newest_topics(context.connection, _SUGGESTIONS)]
    suggestions = list(dict.fromkeys([*near, *newest]))[:_SUGGESTIONS]
    reply = {"ok": True, "layer": "none", "results": [], "suggestions": suggestions, "trust": TRUST}
    while len(to_json(reply)) > budget:
        suggestions.pop()
    return reply
