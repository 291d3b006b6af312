from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from ai_workspace.api.memory import Actor
from ai_workspace.api.recall import Briefing, Layer, Recall, RecallRequest
from ai_workspace.api.scans import Fingerprint
from workspace_memory.context import Context, Memory
from workspace_memory.model.items import Item
from workspace_memory.model.kinds import KIND_IN_LIST
from workspace_memory.model.lines import OVERWRITTEN_FOR
from workspace_memory.recall import asking, history, loading, past, preferences, store
from workspace_memory.recall.asking import Asked
from workspace_memory.recall.briefing import Layout, Marks
from workspace_memory.recall.budget import Draft, fit, size_of
from workspace_memory.recall.finding import Found, find_topics
from workspace_memory.recall.lane import Lane
from workspace_memory.recall.loading import Loaded
from workspace_memory.recall.turns import Emphasis
from workspace_memory.review import store as reviewed
from workspace_memory.similarity import nearest_names
from workspace_memory.store import derived, sightings

_WARM = timedelta(days=3)
_SUGGESTIONS = 5
# Roughly what each further topic takes of the budget: beside the best one, among equals, and with one list only.
_BYTES_FOR_A_RUNNER_UP, _BYTES_FOR_A_PEER, _BYTES_FOR_A_LIST = 1300, 450, 230
_BYTES_FOR_AN_ANSWER = 500
_ITEMS_FOR_A_RUNNER_UP = 3
_LONG_RECALLS = Lane()
_MAX_TOPICS = 40
_MAX_DOCUMENTS = 100
_ITEM_LISTS = ("rules", "context", "status", "decisions", "todo", "failed_approaches", "links", "matches", "log")


@dataclass(frozen=True)
class _Choice:
    """The topics to show, of `total`. `counts` has how many items of the list asked for each of them holds."""

    asked: Asked
    found: list[Found]
    total: int
    are_peers: bool
    counts: dict[str, int]


def recall(memory: Memory, actor: Actor, request: RecallRequest, documents: Sequence[Fingerprint] | None) -> Recall:
    """Until `documents` are given, `evidence_ids` tells the gateway which to ask about."""
    is_long = request.as_of or request.depth != "brief"
    with _LONG_RECALLS.turn() if is_long else nullcontext(), memory.reading() as context:
        reply, statuses = _recall(context, actor, request, documents)
    if news := [item for item in statuses if item.by != actor.name or item.overwrote]:
        with memory.pool.connection() as connection:
            sightings.record(connection, actor.name, news)
    return reply


def _recall(
    context: Context, actor: Actor, request: RecallRequest, documents: Sequence[Fingerprint] | None
) -> tuple[Recall, list[Item]]:
    """Also returns the recent statuses that the reply shows."""
    choice = _choose(context, asking.as_given(context, request))
    loaded = _load(context, choice)
    shown = [(found, each) for found, each in zip(choice.found, loaded, strict=True) if each.summary.has_text]
    reply = Recall(layer="none", results=[], notice=_notice(context, choice))
    preferences.add_to(context, reply, choice.asked)
    if not shown:
        return _with_suggestions(context, reply, choice.asked), []
    items = {item.id: item for found, each in shown for item in (*each.items, *(hit.item for hit in found.hits))}
    marks = _marks(context, choice.asked, [each for _, each in shown], items, documents or ())
    drafts = [
        Layout(context, actor.name, choice.asked, marks, found, each, _emphasis(choice, found, rank)).draft()
        for rank, (found, each) in enumerate(shown)
    ]
    _fill(reply, drafts, choice, choice.total - (len(loaded) - len(shown)))
    in_reply = [items[id] for id in _ids_in(reply.results)]
    updated = {each.summary.key: each.summary.updated or context.now for _, each in shown}
    reply.layer = _layer(context.now, [item.at for item in in_reply] or [updated[each.topic] for each in reply.results])
    if documents is None:
        reply.evidence_ids = _evidence_ids(drafts)
    return reply, [item for item in in_reply if item.kind == "status" and context.now - item.at < OVERWRITTEN_FOR]


def _choose(context: Context, asked: Asked) -> _Choice:
    question, budget = asked.question, asked.request.budget
    found = find_topics(context, question, asked.until)
    # A guess by meaning does not outweigh a question that plainly asks for a list or a time.
    is_plain = bool(question.period or question.stage or question.due or asked.only_those)
    if is_plain and not any(each.by != "meaning" for each in found):
        found = []
    if found:
        if not any(each.hits for each in found):
            asked = asking.as_worded(context, asked, names_a_topic=True)
        share = _BYTES_FOR_AN_ANSWER if found[0].by in ("contents", "meaning") else _BYTES_FOR_A_RUNNER_UP
        return _Choice(asked, found[: _limit(budget, share)], len(found), are_peers=False, counts={})
    # "What did we ship today?" is still about today when no note says "ship".
    if question.words and not is_plain:
        return _Choice(asked, [], 0, are_peers=False, counts={})
    worded = asking.as_worded(context, asked, names_a_topic=False)
    active = _active_topics(context, worded)
    if not active and worded.until and not worded.since and not asked.until:
        # Nothing is from "a while ago" yet, so the oldest that there is will have to do.
        worded, active = asked, _active_topics(context, asked)
    are_peers = bool(is_plain or worded.lists or worded.since)
    share = _BYTES_FOR_A_LIST if worded.only_those else _BYTES_FOR_A_PEER if are_peers else _BYTES_FOR_A_RUNNER_UP
    keys = [each.key for each in active[: _limit(budget, share)]]
    topics = derived.topics_with_keys(context.connection, keys)
    counts = dict(active) if len(worded.lists) == 1 and worded.lists != ["status"] else {}
    return _Choice(worded, [Found(topics[key], "recency") for key in keys], len(active), are_peers, counts)


def _limit(budget: int, bytes_for_each: int) -> int:
    return min(budget // bytes_for_each + 1, _MAX_TOPICS)


def _active_topics(context: Context, asked: Asked) -> list[store.Active]:
    connection, stage = context.connection, asked.question.stage
    if not asked.lists:
        return store.active_topics(connection, stage, asked.since, asked.until)
    kinds = [KIND_IN_LIST.get(name, "handoff") for name in asked.lists]
    return store.topics_holding(
        connection, kinds, stage, asked.since, asked.until, due_before=asked.due_before, as_of=asked.as_of
    )


def _load(context: Context, choice: _Choice) -> list[Loaded]:
    connection, asked, topics = context.connection, choice.asked, [each.topic for each in choice.found]
    if asked.request.depth != "brief":
        return [history.recent(context, topic, asked) for topic in topics]
    if asked.as_of:
        return [_as_it_stood(context, asked, asked.as_of, found) for found in choice.found]
    if asked.since:
        return [loading.changed_since(connection, topic, asked.since) for topic in topics]
    quotas = {found.topic.key: _quota(asked, _emphasis(choice, found, rank)) for rank, found in enumerate(choice.found)}
    return loading.present(connection, topics, quotas, [asked.request.branch], asked.until) if topics else []


def _quota(asked: Asked, emphasis: Emphasis) -> store.Quota:
    most = asked.most if emphasis.among_peers or not emphasis.rank else _ITEMS_FOR_A_RUNNER_UP
    if not emphasis.answers_only or asked.lists:
        return store.Quota(most, most)
    # A list that shows nothing still needs one item, which brings its count.
    return store.Quota(most, 1 if emphasis.rank else asked.most_beside_an_answer + _ITEMS_FOR_A_RUNNER_UP)


def _as_it_stood(context: Context, asked: Asked, then: datetime, found: Found) -> Loaded:
    connection, answers = context.connection, [hit.item for hit in found.hits]
    if not asked.since:
        return past.as_it_stood(connection, found.topic, then, asked.most, answers)
    changed = store.items_changed_since(connection, found.topic.key, asked.since)
    return replace(past.as_it_stood(connection, found.topic, then, asked.most, [*answers, *changed]), totals={})


def _marks(
    context: Context, asked: Asked, loaded: Sequence[Loaded], items: dict[str, Item], documents: Sequence[Fingerprint]
) -> Marks:
    connection = context.connection
    hidden = [id for each in loaded for line in each.lines for item in line.status for id in item.overwrote or ()]
    return Marks(
        later=reviewed.later_notes(connection, items.values(), asked.as_of),
        successors=loading.successors(connection, items.values(), asked.as_of)
        if asked.request.depth == "brief"
        else {},
        overwritten={item.id: item for item in derived.items_with_ids(connection, hidden)},
        twins=reviewed.twins_of(connection, [each.summary for each in loaded]),
        documents={document.id: document for document in documents},
    )


def _emphasis(choice: _Choice, found: Found, rank: int) -> Emphasis:
    answers_only = found.by in ("contents", "meaning") and bool(found.hits) and not choice.asked.question.resumes
    return Emphasis(rank, choice.asked.lists, choice.are_peers, answers_only)


def _notice(context: Context, choice: _Choice) -> str | None:
    """Only a question that words did not answer in full could have gained by meaning."""
    question, best = choice.asked.question, next(iter(choice.found), None)
    is_answered = best and (not best.hits or len(best.hits[0].words) == len(question.words) or best.by == "name")
    return context.meaning.notice(context.connection) if question.words and not is_answered else None


def _fill(reply: Recall, drafts: Sequence[Draft], choice: _Choice, total: int) -> None:
    """Until the results are known, room is kept for the longest layer and for counting them all as left out."""
    others, name = reply.omitted or {}, next(iter(choice.asked.lists), "")

    def omitted(results: Sequence[Briefing]) -> dict[str, int] | None:
        in_reply = {each.topic for each in results}
        counts = {
            "results": total - len(results),
            name: sum(n for key, n in choice.counts.items() if key not in in_reply),
        }
        return others | {key: count for key, count in counts.items() if count} or None

    reply.layer, reply.omitted = "refined", omitted([drafts[0].head])
    reply.results = fit(drafts, choice.asked.request.budget - size_of(reply))
    reply.omitted = omitted(reply.results)


def _layer(now: datetime, instants: Sequence[datetime]) -> Layer:
    return "warm" if now - min(instants) <= _WARM else "mixed" if now - max(instants) <= _WARM else "refined"


def _ids_in(results: Sequence[Briefing]) -> list[str]:
    return [entry.id for result in results for name in _ITEM_LISTS for entry in getattr(result, name) if entry.id]


def _evidence_ids(drafts: Sequence[Draft]) -> list[str]:
    """Those of the shown entries first. The others' may be shown once the entries' true sizes are known."""
    entries = sorted(
        (position not in section.shown, position, each["id"])
        for draft in drafts
        for section in draft.sections
        if section.name in ("rules", "decisions", "status", "matches")
        for position, entry in enumerate(section.entries)
        for each in entry.evidence or ()
    )
    return list(dict.fromkeys(id for _, _, id in entries))[:_MAX_DOCUMENTS]


def _with_suggestions(context: Context, reply: Recall, asked: Asked) -> Recall:
    wanted = "".join(word.text for word in asked.question.words)
    near = nearest_names(wanted, derived.all_names(context.connection), _SUGGESTIONS) if wanted else []
    newest = [topic.key for topic in store.newest_topics(context.connection, _SUGGESTIONS)]
    reply.suggestions = list(dict.fromkeys([*near, *newest]))[:_SUGGESTIONS]
    while size_of(reply) > asked.request.budget and reply.suggestions:
        reply.suggestions.pop()
    return reply
