"""Finds and scores the files that have a query's words."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

from workspace_search.catalogue import terms
from workspace_search.context import Context
from workspace_search.engine.layout import PathTerms
from workspace_search.finding import candidates, store
from workspace_search.finding.demands import Demands
from workspace_search.finding.filters import Filters
from workspace_search.finding.query import Query
from workspace_search.finding.scoring import Candidate, Scored, score_file

_MOST_FILES_SEEN = 1000

_path_terms = lru_cache(maxsize=2048)(PathTerms.of)


def by_words(
    context: Context, query: Query, filters: Filters, demands: Demands, mean_length: float, limit: int
) -> dict[int, Scored]:
    if demands.places is not None:
        places = {(key, demands.places[key]) for key in demands.met_by(demands.places)}
        return _with_phrase(context, query, filters, places, mean_length)
    scored: dict[int, Scored] = {}
    seen: set[int] = set()
    more = query.admits(query.weights)
    # One long file can take every place among the candidates, so it asks again without the files it has.
    while more and len(scored) < limit:
        found, more = candidates.passages(context.engine, list(query.weights), filters.engine_filter, seen)
        files = _scored(context, query, filters, found, mean_length)
        admitted = {file.key: file for file in files if query.admits(file.terms)}
        # Candidates that Postgres no longer knows are deleted files, and may be hiding others.
        more = more and (bool(admitted) or not files) and len(seen) < _MOST_FILES_SEEN
        scored |= {key: admitted[key] for key in demands.met_by(admitted)}
        seen |= {key for key, _ in found}
    return scored


def _with_phrase(
    context: Context, query: Query, filters: Filters, places: set[tuple[int, int]], mean_length: float
) -> dict[int, Scored]:
    """The other words only order these files, and a hit points at the phrase."""
    numbers = dict(places)
    found = set(places)
    if numbers and query.weights:
        within = [*filters.engine_filter, candidates.among(numbers)]
        found |= candidates.passages(context.engine, list(query.weights), within, ())[0]
    files = _scored(context, query, filters, found, mean_length)
    return {file.key: replace(file, passage=numbers[file.key]) for file in files}


def _scored(
    context: Context, query: Query, filters: Filters, found: Collection[tuple[int, int]], mean_length: float
) -> list[Scored]:
    wanted, by_file = terms.needles(query.weights), defaultdict(list)
    with context.pool.connection() as connection:
        for key, path, number, length, packed in store.candidate_rows(connection, found, filters):
            by_file[key, path].append(Candidate(number, length, terms.counts_in(packed, wanted)))
    return [
        score_file(key, _path_terms(path), each, query.weights, mean_length) for (key, path), each in by_file.items()
    ]
