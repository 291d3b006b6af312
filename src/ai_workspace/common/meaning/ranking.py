"""Comparing vectors. No I/O."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import log
from operator import mul
from statistics import fmean
from typing import TypeVar

from ai_workspace.api.embedding import Vector

Key = TypeVar("Key")

# What a match of all the words is worth, in cosine.
WORDS_WEIGHT = 0.5
# A translation scores a little lower than the same text in the query's language.
_OTHER_LANGUAGE_BONUS = 0.01
_USUAL_COSINE = 0.85
_SHORT_QUERY_WORDS = 2
_SAME_LANGUAGE_LIKENESS = 0.02
_FLOOR, _FEW_TEXTS, _FLOOR_RISE = 0.79, 40, 0.008
_BELOW_THE_FLOOR, _BEHIND_THE_BEST = 0.02, 0.08
_HANGUL, _LATIN = re.compile("[가-힣]"), re.compile("[A-Za-z]")


def cosine(first: Vector, second: Vector) -> float:
    return float(sum(map(mul, first, second)))


def is_korean(text: str) -> bool:
    """Korean writing is full of English names, so a little Hangul is enough."""
    syllables = len(_HANGUL.findall(text))
    return syllables > 0 and 10 * syllables >= len(_LATIN.findall(text))


def is_short(query: str) -> bool:
    """The model was taught with questions, and is less sure of a word or two alone."""
    return len(query.split()) <= _SHORT_QUERY_WORDS


@dataclass(frozen=True)
class Match:
    # How well the words match, where 1 is about all of them, once.
    words: float
    # None while the text has no vector.
    cosine: float | None
    korean: bool


def closeness(match: Match, query: str) -> float:
    """A cosine that compares across languages: any two texts of one language are a little alike."""
    likeness = _SAME_LANGUAGE_LIKENESS * (2 if is_short(query) else 1)
    return (match.cosine or 0) - likeness * (match.korean == is_korean(query))


def related(nearest: Mapping[Key, Match], query: str, texts: int, *, margin: float = 0) -> list[Key]:
    """Those that are close enough to count with no word in common, the closest first.

    The best must clear a floor, which rises with the number of texts: among more, an unrelated one comes closer.
    If it does, the query is not unrelated, and others may follow from a little below.
    """
    scores = {key: closeness(match, query) for key, match in nearest.items()}
    best = max(scores.values(), default=0)
    floor = _FLOOR + margin + _FLOOR_RISE * log(max(texts, _FEW_TEXTS) / _FEW_TEXTS)
    if best < floor:
        return []
    least = max(floor - _BELOW_THE_FLOOR, best - _BEHIND_THE_BEST)
    return sorted((key for key in scores if scores[key] >= least), key=lambda key: -scores[key])


def merged(matches: Mapping[Key, Match], query: str) -> dict[Key, float]:
    """Scores, the highest first.

    Words can only tell apart texts of one language. So they help to order each language's texts, and the places that
    a language gets in the whole list go by its cosines alone.
    """
    known = [match.cosine for match in matches.values() if match.words and match.cosine is not None]
    usual = fmean(known) if known else _USUAL_COSINE
    cosines = {key: usual if match.cosine is None else match.cosine for key, match in matches.items()}
    scores = {}
    for korean in (True, False):
        group = [key for key, match in matches.items() if match.korean == korean]
        group.sort(key=lambda key: -cosines[key] - WORDS_WEIGHT * matches[key].words)
        bonus = 0 if korean == is_korean(query) else _OTHER_LANGUAGE_BONUS
        for key, place in zip(group, sorted(map(cosines.__getitem__, group), reverse=True), strict=True):
            scores[key] = place + bonus
    return dict(sorted(scores.items(), key=lambda each: -each[1]))
