"""Searches chats, for the history route and for a recall that found nothing in memory."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from heapq import nlargest
from itertools import islice

from pydantic_core import to_json

from ai_workspace.api.history import TRUST, Excerpt, Excerpts, Said, SearchHistory
from ai_workspace.api.recall import RecallRequest
from ai_workspace.common.client import Json
from ai_workspace.common.text import Word, analyse, idf, query_words
from workspace_memory.context import Context
from workspace_memory.history import store
from workspace_memory.history.parts import Corpus, Line, Part, rank
from workspace_memory.recall.question import read_question

_CANDIDATE_PARTS = 200
_MAX_WORDS = 48
# In characters. A neighbour gets a third.
_SEARCH_EXCERPT, _RECALL_EXCERPT = 2000, 360
_RECALL_EXCERPTS = 30


def search(context: Context, request: SearchHistory) -> Excerpts:
    words = query_words(request.query)[:_MAX_WORDS]
    ranked = _ranked(context, words, request.project)[: request.limit]
    return Excerpts(results=[_excerpt(context, part, place, words, _SEARCH_EXCERPT) for part, place in ranked])


def recall(context: Context, request: RecallRequest) -> Json | None:
    """In the shape of `Recall`, with a result for each project. A shared word or two is not enough to be shown."""
    words = read_question(request.query).words
    since, until = context.instant(request.since), context.instant(request.as_of, end_of_day=True)
    fitting = list(islice(_answering(_ranked(context, words, None, since, until), words), _RECALL_EXCERPTS))
    shown: list[Excerpt] = []
    left_out = 0
    for part, place in fitting:
        excerpt = _excerpt(context, part, place, words, _RECALL_EXCERPT)
        at = datetime.fromisoformat(excerpt.at)
        if (since and at <= since) or (until and at > until):
            continue
        options = [excerpt] if shown else [excerpt, *_shorter(context, part, place, words)]
        fits = (each for each in options if len(to_json(_reply([*shown, each], len(fitting)))) <= request.budget)
        if chosen := next(fits, None):
            shown.append(chosen)
        else:
            left_out += 1
    return _reply(shown, left_out) if shown else None


def _ranked(
    context: Context,
    words: Sequence[Word],
    project: str | None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> list[tuple[Part, int]]:
    connection = context.connection
    having = store.parts_with(connection, {term for word in words for term in word.terms}, project, since, until)
    if not having:
        return []
    corpus = Corpus(**store.sizes(connection, project), spread={term: len(parts) for term, parts in having.items()})
    promise = defaultdict[int, float](float)
    for numbers in having.values():
        weight = idf(len(numbers), corpus.parts)
        for number in numbers:
            promise[number] += weight
    candidates = nlargest(_CANDIDATE_PARTS, promise, key=lambda number: (promise[number], number))
    return rank(store.load_parts(connection, candidates, having), corpus)


def _answering(ranked: Sequence[tuple[Part, int]], words: Sequence[Word]) -> Iterator[tuple[Part, int]]:
    """Those with more than half of the words in or beside them, and that are not a better one's neighbour."""
    seen: set[tuple[int, int]] = set()
    for part, place in ranked[: 20 * _RECALL_EXCERPTS]:
        around, position = part.terms_around(place), part.start + place
        if (part.chat, position) not in seen and 2 * sum(word.found_in(around) for word in words) > len(words):
            seen |= {(part.chat, position + step) for step in (-1, 1)}
            yield part, place


def _excerpt(context: Context, part: Part, place: int, words: Sequence[Word], size: int) -> Excerpt:
    position = part.start + place
    lines = store.lines_from(context.connection, part.chat, position - 1, 3)
    line = lines.pop(1 if position else 0)
    return Excerpt(
        **store.chat_numbered(context.connection, part.chat),
        **dict(_said(line, words, size)),
        at=context.time(line.at),
        context=[_said(each, words, size // 3) for each in lines],
    )


def _shorter(context: Context, part: Part, place: int, words: Sequence[Word]) -> Iterator[Excerpt]:
    yield (short := _excerpt(context, part, place, words, _RECALL_EXCERPT // 3))
    yield short.model_copy(update={"context": [], "title": None})


def _said(line: Line, words: Sequence[Word], size: int) -> Said:
    """Cut to the stretch with the most of the words."""
    text = line.text
    if len(text) > size:
        starts = [match.start() for match in re.finditer(rf"(?s)\S.{{0,{size // 3}}}(?!\S)|\S{{1,{size // 3}}}", text)]
        terms = (
            [set(analyse(text[start:end])) for start, end in zip(starts, [*starts[1:], None], strict=True)]
            if starts
            else []
        )

        def found_from(first: int) -> tuple[int, int]:
            near = set[str]().union(*terms[first : first + 2])
            return sum(word.found_in(near) for word in words), sum(word.found_in(terms[first]) for word in words)

        start = starts[max(range(len(starts)), key=found_from)] if starts else 0
        start = min(start, len(text) - size)
        text = f"{'…' if start else ''}{text[start : start + size]}{'…' if start + size < len(text) else ''}"
    return Said(id=line.id, speaker=line.speaker, text=text)


def _reply(excerpts: Sequence[Excerpt], left_out: int) -> Json:
    results: dict[str, Json] = {}
    for excerpt in excerpts:
        head = {"topic": excerpt.project, "stage": "session", "updated": excerpt.at, "found_by": "history"}
        result = results.setdefault(excerpt.project, head | {"excerpts": [], "omitted": {}})
        result["updated"] = max(result["updated"], excerpt.at)
        result["excerpts"].append(excerpt.model_dump(exclude_none=True))
    omitted = {"omitted": {"excerpts": left_out}} if left_out else {}
    return {"ok": True, "layer": "cold", "results": list(results.values()), **omitted, "trust": TRUST}
