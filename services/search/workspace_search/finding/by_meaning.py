"""Adds the files that say the same in other words, and orders all by words and meaning together."""

from dataclasses import replace
from heapq import nlargest

from ai_workspace.api.embedding import Vector
from ai_workspace.common.meaning.embedder import Embedder
from ai_workspace.common.meaning.ranking import WORDS_WEIGHT, Match, is_korean, is_short, merged, related
from ai_workspace.common.text.exact import has_code
from workspace_search.context import Context
from workspace_search.finding import store
from workspace_search.finding.demands import Demands
from workspace_search.finding.filters import Filters
from workspace_search.finding.query import Query
from workspace_search.finding.scoring import Scored

_BEST_BY_WORDS = 60
_NEAREST_PASSAGES = 100
_ABOVE_ANY_COSINE = 2


def vector_of(embedder: Embedder, text: str) -> Vector | None:
    if not is_short(text):
        return embedder.query(text)
    return embedder.query(text, "{} 어디 있나요?" if is_korean(text) else "Where is the {}?")


def with_meaning(
    context: Context, query: Query, vector: Vector, by_words: dict[int, Scored], filters: Filters, demands: Demands
) -> dict[int, Scored]:
    best = nlargest(_BEST_BY_WORDS, by_words.values(), key=lambda each: (each.score, each.key))
    files = {each.key: each for each in best}
    # Another file's number is no synonym of the one that was asked for.
    may_add = demands.places is None and not has_code(query.text)
    with context.pool.connection() as connection:
        own = store.compared(connection, vector, [(each.key, each.passage) for each in best])
        near = store.nearest(connection, vector, _NEAREST_PASSAGES, filters) if may_add else []
    matches = {
        each.key: Match(files[each.key].score / query.whole_weight, each.cosine, is_korean(each.opening))
        for each in own
    }
    for passage in _related(near, query, demands):
        found = Match(0, passage.cosine, is_korean(passage.opening))
        known = matches.get(passage.key)
        if known is None and (weak := by_words.get(passage.key)):
            files[passage.key], found = weak, replace(found, words=weak.score / query.whole_weight)
        elif known is None or _points_better(found, known):
            terms = files[passage.key].terms if known else frozenset()
            files[passage.key] = Scored(passage.key, 0, passage.number, terms, by_meaning=True)
            found = replace(found, words=known.words if known else 0)
        else:
            found = replace(known, cosine=max(known.cosine or 0, found.cosine or 0))
        matches[passage.key] = found
    scores = merged(matches, query.text)
    # Words have the last say where they are sure: their best file stays first if it has them all.
    if best and best[0].key in scores and query.is_met_by(best[0].terms):
        scores[best[0].key] = _ABOVE_ANY_COSINE
    # No file found by meaning alone goes before one that has all the words.
    whole = [score for key, score in scores.items() if query.is_met_by(files[key].terms)]
    ceiling = min(whole, default=_ABOVE_ANY_COSINE) - 1e-6
    return {
        key: replace(files[key], score=(score if matches[key].words else min(score, ceiling)) - place * 1e-9)
        for place, (key, score) in enumerate(scores.items())
    }


def _related(near: list[store.Compared], query: Query, demands: Demands) -> list[store.Compared]:
    """Each file's closest passage, if it is close enough."""
    matches = {each: Match(0, each.cosine, is_korean(each.opening)) for each in near}
    by_file: dict[int, store.Compared] = {}
    for passage in related(matches, query.text, query.passages):
        by_file.setdefault(passage.key, passage)
    met = demands.met_by(by_file)
    return [passage for key, passage in by_file.items() if key in met]


def _points_better(by_meaning: Match, by_words: Match) -> bool:
    if by_words.cosine is None or by_meaning.cosine is None:
        return False
    return by_meaning.cosine > by_words.cosine + WORDS_WEIGHT * by_words.words
