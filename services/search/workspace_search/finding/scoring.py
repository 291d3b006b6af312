"""Orders files by their best passage and their path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ai_workspace.common.text import term_score
from workspace_search.engine.layout import PathTerms

# One occurrence in a passage of average length counts 1, and any number of them less than 2.2.
_IN_NAME = 1.5
_IN_FOLDER = 0.7
_IN_OTHER_PASSAGE = 0.3


@dataclass(frozen=True)
class Candidate:
    number: int
    length: int
    counts: Mapping[str, int]


@dataclass(frozen=True)
class Scored:
    key: int
    score: float
    passage: int
    # The query's terms that the file is known to have.
    terms: frozenset[str]
    # Whether it was meaning that chose the passage.
    by_meaning: bool = False


def score_file(
    key: int, path: PathTerms, passages: Sequence[Candidate], weights: Mapping[str, float], mean_length: float
) -> Scored:
    gains = {
        passage.number: {
            term: term_score(weights[term], count, passage.length, mean_length)
            for term, count in passage.counts.items()
        }
        for passage in passages
    }
    best = max(gains, key=lambda number: (sum(gains[number].values()), -number))
    elsewhere: dict[str, float] = {}
    for gain in gains.values():
        for term in gain.keys() - gains[best].keys():
            elsewhere[term] = max(gain[term], elsewhere.get(term, 0))
    in_path = dict.fromkeys(path.folders, _IN_FOLDER) | dict.fromkeys(path.name, _IN_NAME)
    named = in_path.keys() & weights.keys()
    score = (
        sum(gains[best].values())
        + _IN_OTHER_PASSAGE * sum(elsewhere.values())
        + sum(in_path[term] * weights[term] for term in named)
    )
    return Scored(key, round(score, 9), best if gains[best] else 0, frozenset({*gains[best], *elsewhere, *named}))
