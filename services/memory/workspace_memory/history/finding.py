"""Searches chats, for the history route and for a recall that found nothing in memory."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from heapq import nlargest
from itertools import islice

from pydantic_core import to_json

from ai_workspace.api.embedding import Vector
from ai_workspace.api.history import TRUST, Excerpt, Excerpts, Said, SearchHistory
from ai_workspace.api.recall import RecallRequest
from ai_workspace.common.client import Json
from ai_workspace.common.meaning.embedder import Embedder
from ai_workspace.common.text import Word, analyse, idf, query_words
from ai_workspace.common.text.exact import is_exact
from workspace_memory.context import Context
from workspace_memory.history import matches, store
from workspace_memory.history.ordering import (
    FIRST_PAGE,
    RECALL_MARGIN,
    SEARCH_MARGIN,
    Found,
    Place,
    close_enough,
    joined,
    later_first,
)
from workspace_memory.history.parts import Corpus, Line, Ranked, rank
from workspace_memory.meaning.store import MESSAGES
from workspace_memory.recall.question import read_question

_CANDIDATE_PARTS = 200
_MAX_WORDS = 48
# In characters. A neighbour gets a third.
_SEARCH_EXCERPT, _RECALL_EXCERPT = 2000, 360
_RECALL_EXCERPTS, _RECALLED_BY_MEANING = 30, 5
_CATCHING_UP = "Some messages are found only by their words so far: the embedder is catching up."


def search(context: Context, embedder: Embedder, request: SearchHistory) -> Excerpts:
    query, words = request.query, query_words(request.query)[:_MAX_WORDS]
    vector = embedder.query(query)
    ranked = _ranked(context, words, request.project)[: max(request.limit, FIRST_PAGE)]
    found = matches.described(context.connection, _shares(ranked), vector)
    if vector:
        found = joined(found, _by_meaning(context, query, vector, SEARCH_MARGIN, request.project), query)
    notice = embedder.notice or (MESSAGES.is_behind(context.connection) and _CATCHING_UP)
    return Excerpts(
        results=[_excerpt(context, each, words, _SEARCH_EXCERPT) for each in later_first(found)[: request.limit]],
        notices=[notice] if notice and not is_exact(query) else [],
    )


def recall(context: Context, embedder: Embedder, request: RecallRequest) -> Json | None:
    """In the shape of `Recall`, with a result for each project. A shared word or two is not enough to be shown."""
    words = read_question(request.query).words
    since, until = context.instant(request.since), context.instant(request.as_of, end_of_day=True)
    answering = islice(_answering(_ranked(context, words, None, since, until), words), _RECALL_EXCERPTS)
    fitting = matches.described(context.connection, _shares(answering), None)
    fitting = [each for each in fitting if not (since and each.at <= since) and not (until and each.at > until)]
    if not fitting and (vector := embedder.query(request.query)):
        fitting = _by_meaning(context, request.query, vector, RECALL_MARGIN, None, since, until)[:_RECALLED_BY_MEANING]
    shown: list[Excerpt] = []
    left_out = 0
    for found in later_first(fitting):
        excerpt = _excerpt(context, found, words, _RECALL_EXCERPT)
        options = [excerpt] if shown else [excerpt, *_shorter(context, found, words)]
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
) -> list[Ranked]:
    connection = context.connection
    terms = {term for word in words for term in word.terms}
    having = store.parts_with(connection, terms, project, since, until)
    if not having:
        return []
    corpus = Corpus(**store.sizes(connection, project), spread={term: len(parts) for term, parts in having.items()})
    promise = defaultdict[int, float](float)
    for numbers in having.values():
        weight = idf(len(numbers), corpus.parts)
        for number in numbers:
            promise[number] += weight
    candidates = nlargest(_CANDIDATE_PARTS, promise, key=lambda number: (promise[number], number))
    return rank(store.load_parts(connection, candidates, having), corpus, terms)


def _shares(ranked: Iterable[Ranked]) -> dict[Place, float]:
    return {Place(each.part.chat, each.part.start + each.place): each.share for each in ranked}


def _by_meaning(
    context: Context,
    query: str,
    vector: Vector,
    margin: float,
    project: str | None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> list[Found]:
    nearest = matches.nearest(context.connection, vector, project, since, until)
    return close_enough(nearest, query, store.sizes(context.connection, project)["messages"] or 0, margin)


def _answering(ranked: Sequence[Ranked], words: Sequence[Word]) -> Iterator[Ranked]:
    """Those with more than half of the words in or beside them, and that are not a better one's neighbour."""
    seen: set[tuple[int, int]] = set()
    for each in ranked[: 20 * _RECALL_EXCERPTS]:
        part, place = each.part, each.place
        around, position = part.terms_around(place), part.start + place
        if (part.chat, position) not in seen and 2 * sum(word.found_in(around) for word in words) > len(words):
            seen |= {(part.chat, position + step) for step in (-1, 1)}
            yield each


def _excerpt(context: Context, found: Found, words: Sequence[Word], size: int) -> Excerpt:
    chat, position = found.place
    lines = store.lines_from(context.connection, chat, position - 1, 3)
    line = lines.pop(1 if position else 0)
    return Excerpt(
        **store.chat_numbered(context.connection, chat),
        **dict(_said(line, words, size)),
        at=context.time(line.at),
        context=[_said(each, words, size // 3) for each in lines],
        found_by="meaning" if found.by_meaning else None,
    )


def _shorter(context: Context, found: Found, words: Sequence[Word]) -> Iterator[Excerpt]:
    yield (short := _excerpt(context, found, words, _RECALL_EXCERPT // 3))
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
