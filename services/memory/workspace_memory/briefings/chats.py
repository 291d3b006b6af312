"""What chats add to a recall."""

from pydantic_core import to_json

from ai_workspace.api.names import topic_key
from ai_workspace.api.recall import Recall, RecallRequest
from ai_workspace.common.client import Json
from ai_workspace.common.text import analyse, query_words
from workspace_memory.context import Context
from workspace_memory.history import finding
from workspace_memory.recall import asking
from workspace_memory.repositories.store import keys_of
from workspace_memory.unsaved import store
from workspace_memory.unsaved.service import saves_of

_EXCERPTS = 5
_CANDIDATE_BYTES = 12_000
_FRAME = len(',"excerpts":[],"omitted":{"excerpts":99}')


def memory_has_no_answer(context: Context, request: RecallRequest, found: Recall) -> bool:
    """Also when it was asked about "a while ago", has none of the words, and can only list its topics."""
    if found.layer == "none" or any(result.found_by != "recency" for result in found.results):
        return found.layer == "none"
    asked = asking.as_worded(context, asking.as_given(context, request), names_a_topic=False)
    return bool(asked.question.words) and not (asked.since or asked.lists or asked.question.stage)


def instead_of_memory(context: Context, request: RecallRequest, empty: Json) -> Json:
    """The user's preferences stay, as in every reply."""
    kept = {"preferences": empty["preferences"]} if empty.get("preferences") else {}
    smaller = request.model_copy(update={"budget": request.budget - len(to_json(kept))}) if kept else request
    cold = finding.recall(context, context.meaning.embedder, smaller)
    return cold | kept if cold else empty


def over_a_guess(context: Context, request: RecallRequest, found: Recall, reply: Json) -> Json | None:
    """A chat that has every word of the question outranks items that are only near it in meaning."""
    if not found.results or any(result.found_by != "meaning" for result in found.results):
        return None
    cold = instead_of_memory(context, request, reply)
    excerpts = [each for result in cold["results"] for each in result.get("excerpts", ())]
    words = asking.as_given(context, request).question.words
    said = (set(analyse(each["text"])) for each in excerpts)
    return cold if any(all(word.found_in(terms) for word in words) for terms in said) else None


def beside_memory(context: Context, request: RecallRequest, reply: Json, room: int) -> Json:
    """For a question. When it names a topic, only that topic's chats, and others that mention it."""
    best = reply["results"][0] if reply["results"] else {}
    if best.get("found_by") in (None, "recency") or request.depth != "brief" or request.kind or request.due_before:
        return {}
    keys = keys_of(context.connection, best["topic"]) if best["found_by"] == "name" else []
    name_terms = set(analyse(" ".join(keys)))
    words = [word.text for word in query_words(request.query) if not name_terms.issuperset(word.core)]
    if not words:
        return {}
    asked = request.model_copy(update={"query": " ".join(words) if keys else request.query, "budget": _CANDIDATE_BYTES})
    found = [
        each
        for result in (finding.recall(context, context.meaning.embedder, asked) or {}).get("results", ())
        for each in result["excerpts"]
    ]
    # Beside an answer, a chat that is only near in meaning is not worth its room.
    fitting = [each for each in found if each.get("found_by") != "meaning" and (not keys or _is_about(each, keys))]
    shown: list[Json] = []
    for excerpt in fitting[:_EXCERPTS]:
        for form in (excerpt, excerpt | {"context": []}):
            if len(to_json([*shown, form])) + _FRAME <= room:
                shown.append(form)
                break
    left_out = {"omitted": {"excerpts": len(fitting) - len(shown)}} if len(shown) < len(fitting) else {}
    return ({"excerpts": shown} if shown else {}) | left_out


def last_exchange(context: Context, topic: str, room: int, beside: Json) -> Json:
    """Of a chat in which the user has spoken since the last save. It takes the room that `beside` left."""
    keys = keys_of(context.connection, topic)
    if not (row := store.last_exchange(context.connection, keys, saves_of(context, topic).newest)):
        return {}
    for characters in (400, 200, 100, 50, 25):
        said = {name: row[name] for name in ("asked", "answered") if row[name]}
        cut = {name: text if len(text) <= characters else text[:characters] + "…" for name, text in said.items()}
        exchange = {"unsaved_chat": {"by": row["source"], "at": context.time(row["at"]), **cut}}
        if len(to_json(exchange)) + len(to_json(beside)) <= room:
            return exchange
    return {}


def _is_about(excerpt: Json, keys: list[str]) -> bool:
    if topic_key(excerpt["project"]) in keys:
        return True
    said = set(
        analyse(" ".join([excerpt.get("title", ""), *(each["text"] for each in (excerpt, *excerpt["context"]))]))
    )
    return any(words and all(word.found_in(said) for word in words) for words in map(query_words, keys))
