"""What a search asks of Meilisearch."""

import json
from collections.abc import Collection, Iterable, Sequence

from workspace_search.engine import layout
from workspace_search.engine.client import Engine

_HITS = 50
_PROMINENT_HITS = 30
_SUFFIXES = 12
_PROMINENT_SUFFIXES = 3
# Meilisearch ignores any further words.
_WORDS_PER_QUERY = 10
# And it counts no more values of a facet.
_FACET_VALUES = 100


def frequencies(engine: Engine, terms: Iterable[str], within: list[str]) -> dict[str, int]:
    """In how many passages each term occurs. Terms that occur in none are left out."""
    terms = list(terms)
    results = engine.search([{"q": _query([term]), "filter": within, "limit": 0} for term in terms])
    counts = (result["estimatedTotalHits"] for result in results)
    return {term: count for term, count in zip(terms, counts, strict=True) if count}


def passages(
    engine: Engine, rarest_first: Sequence[str], within: list[str], without_files: Collection[int]
) -> tuple[set[tuple[int, int]], bool]:
    """Candidates as (file key, passage number), and whether there are more.

    Meilisearch drops words only from the end of a query, so one query starts at each of the rarest terms.
    """
    if without_files:
        within = [*within, f"file NOT IN {json.dumps(list(without_files))}"]
    runs = [rarest_first[start : start + _WORDS_PER_QUERY] for start in range(min(len(rarest_first), _SUFFIXES))]
    queries = [(_query(run), _HITS) for run in runs]
    queries += [(_query(run, prominent=True), _PROMINENT_HITS) for run in runs[:_PROMINENT_SUFFIXES]]
    results = engine.search([{"q": query, "filter": within, "limit": limit} for query, limit in queries])
    found = {layout.split_id(hit["id"]) for result in results for hit in result["hits"]}
    return found, any(len(result["hits"]) == result["limit"] for result in results)


def with_all(
    engine: Engine, terms: Sequence[str], within: list[str], file_keys: Collection[int] | None, page: int, size: int
) -> list[tuple[int, int]]:
    """One page of the passages that have all the terms. Of many terms, only the first count."""
    within = within if file_keys is None else [*within, among(file_keys)]
    query = {"q": _query(terms[:_WORDS_PER_QUERY]), "filter": within, "matchingStrategy": "all"}
    [result] = engine.search([query | {"offset": page * size, "limit": size}])
    return [layout.split_id(hit["id"]) for hit in result["hits"]]


def files_holding(engine: Engine, terms: Iterable[str], file_keys: Collection[int]) -> dict[int, set[str]]:
    """Which of the terms each file has, in any of its passages."""
    keys = list(file_keys)
    asked = [(term, keys[at : at + _FACET_VALUES]) for term in terms for at in range(0, len(keys), _FACET_VALUES)]
    queries = [{"q": _query([term]), "filter": among(some), "limit": 0, "facets": ["file"]} for term, some in asked]
    held: dict[int, set[str]] = {key: set() for key in keys}
    for (term, _), result in zip(asked, engine.search(queries), strict=True):
        for key in result["facetDistribution"].get("file", {}):
            held[int(key)].add(term)
    return held


def among(file_keys: Collection[int]) -> str:
    return f"file IN {json.dumps(list(file_keys))}"


def _query(terms: Iterable[str], *, prominent: bool = False) -> str:
    # The last space tells Meilisearch that the last word is whole.
    return "".join(f"{layout.token(term, prominent=prominent)} " for term in terms)
