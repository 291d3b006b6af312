"""Adds to a recall what is not in the ledger: unsaved work, and chats for a caller that may read them."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from ai_workspace.api.names import topic_key
from ai_workspace.api.recall import Recall, RecallRequest
from ai_workspace.common.client import Json
from workspace_memory.briefings import chats
from workspace_memory.context import Context, Memory
from workspace_memory.unsaved import store
from workspace_memory.unsaved.service import saves_of

# Unsaved work and chats each take at most this share of the budget.
_SHARE = 0.25
# Below this, there is room for only one of the two.
_BUDGET_FOR_BOTH = 2000
_LIST_FRAME = len(',"unsaved":[]"unsaved":99,')
_SHORTEST_TEXT = 60


def with_unsaved(
    memory: Memory, request: RecallRequest, recall: Callable[[RecallRequest], Recall], *, with_chats: bool = False
) -> Recall | Json:
    found = recall(request)
    with_chats = with_chats and memory.settings.cold
    named = [result.topic for result in found.results if result.found_by == "name"]
    # Most recalls end here, at the cost of one query.
    topics = dict.fromkeys([topic_key(request.query), *(named or [result.topic for result in found.results[:1]])])
    with memory.pool.connection() as connection:
        reports = store.work_under(connection, topics) if _wants_briefing(request) else []
    if not (reports or with_chats):
        return found
    reply, room, beside = _plain(found), int(request.budget * _SHARE), dict[str, Any]()
    with memory.reading() as context:
        extras = _unsaved_work(context, request, reply, reports, room)
        if with_chats and not extras and chats.memory_has_no_answer(context, request, found):
            return chats.instead_of_memory(context, request, reply)
        if with_chats and not extras and (cold := chats.over_a_guess(context, request, found, reply)):
            return cold
        if with_chats and (not extras or request.budget >= _BUDGET_FOR_BOTH):
            beside = chats.beside_memory(context, request, reply, room)
            topic = next(iter([*named, *extras]), None) if _wants_briefing(request) else None
            if topic and (exchange := chats.last_exchange(context, topic, room, beside)):
                extras[topic] = extras.get(topic, {}) | exchange
    joined = _joined(reply, extras, beside)
    if _size(joined) <= request.budget:
        return joined
    # Memory gives way by as much as was added.
    added = _size(joined) - _size(reply) + _LIST_FRAME
    return _joined(_plain(recall(request.model_copy(update={"budget": request.budget - added}))), extras, beside)


def _wants_briefing(request: RecallRequest) -> bool:
    return request.depth == "brief" and not (request.as_of or request.kind or request.due_before)


def _unsaved_work(
    context: Context, request: RecallRequest, reply: Json, reports: list[Json], room: int
) -> dict[str, Json]:
    """By topic. One that nobody has saved to yet is found by its exact name, and comes with a head of its own."""
    shown = [result["topic"] for result in reply["results"]]
    reported = defaultdict[str, list[Json]](list)
    for report in reports:
        reported[report["topic"]] += report["work"]
    extras: dict[str, Json] = {}
    since = context.instant(request.since)
    for topic, work in reported.items():
        if topic not in shown and (store.is_an_earlier_name(context.connection, topic) or since):
            continue
        saves = saves_of(context, topic)
        dated: list[Json] = [each | {"at": datetime.fromisoformat(each["at"])} for each in work]
        open_work = [each for each in dated if not saves.cover(each["branch"], each["at"])]
        open_work = [each for each in open_work if not since or each["at"] > since]
        open_work.sort(key=lambda each: (each["branch"] == request.branch, each["at"]), reverse=True)
        if open_work:
            newest = context.time(max(each["at"] for each in open_work))
            head = {} if topic in shown else {"stage": "session", "updated": newest, "found_by": "name"}
            extras[topic] = head | _fitted(context, open_work, room // len(reported) - _LIST_FRAME)
    return extras


def _fitted(context: Context, work: list[Json], room: int) -> Json:
    """Every branch is named before any is described at length."""
    for count in range(len(work[:10]), 0, -1):
        for most in (20, 10, 6, 4, 2, 1, 0):
            entries = [_entry(context, each, most) for each in work[:count]]
            if len(to_json(entries)) <= room and (most or count == 1):
                return {"unsaved": entries, "omitted": {"unsaved": len(work) - count} if count < len(work) else {}}
    return {"omitted": {"unsaved": len(work)}}


def _entry(context: Context, work: Json, most: int) -> Json:
    def cut(text: str) -> str:
        return text if most > 2 or len(text) <= _SHORTEST_TEXT else text[:_SHORTEST_TEXT] + "…"

    entry = {"by": work["by"], "branch": work["branch"], "at": context.time(work["at"])}
    entry |= {name: [cut(text) for text in work[name][:most]] for name in ("commits", "files")}
    omitted = {name: more for name, count in work["counts"].items() if (more := count - len(entry[name])) > 0}
    return entry | {"omitted": omitted} if omitted else entry


def _joined(reply: Json, extras: dict[str, Json], beside: Json) -> Json:
    def extended(result: Json) -> Json:
        extra = extras.get(result["topic"], {})
        return result | extra | {"omitted": result.get("omitted", {}) | extra.get("omitted", {})}

    alone = [{"topic": topic} for topic, extra in extras.items() if "found_by" in extra]
    results = [extended(result) for result in (*alone, *reply["results"])]
    joined = reply | beside | {"results": results}
    if "omitted" in beside:
        joined["omitted"] = reply.get("omitted", {}) | beside["omitted"]
    if reply["layer"] == "none" and results:
        joined.pop("suggestions", None)
        joined["layer"] = "warm"
    return joined


def _plain(reply: Recall) -> Json:
    return reply.model_dump(mode="json", exclude_none=True, by_alias=True)


def _size(reply: Json) -> int:
    """The gateway takes `evidence_ids` out."""
    return len(to_json({name: value for name, value in reply.items() if name != "evidence_ids"}))
