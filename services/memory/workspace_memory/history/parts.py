"""The index of a run of messages, and how messages are scored from it. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ai_workspace.common.text import analyse, idf, term_score

PART_MESSAGES = 100

# An answer often has none of the question's words, while the message before it does.
_FROM_PREVIOUS, _FROM_NEXT = 0.4, 0.2
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


class Line(NamedTuple):
    id: str
    speaker: str
    text: str
    at: datetime


def index(lines: Sequence[Line]) -> tuple[list[int], dict[str, list[int]]]:
    """The lengths and the hits. Who said it and on which day count as words, so `at` is in the server's zone."""
    lengths, hits = [], defaultdict[str, list[int]](list)
    for place, line in enumerate(lines):
        day = f"{line.at.day} {_MONTHS[line.at.month - 1]} {line.at.year}"
        terms = analyse(f"{line.speaker}\n{line.text}\n{day}")
        lengths.append(len(terms))
        for term, count in Counter(terms).items():
            hits[term] += (place, count)
    return lengths, hits


@dataclass(frozen=True)
class Part:
    chat: int
    start: int
    lengths: list[int]
    # Only those of the query's terms.
    hits: dict[str, list[int]]

    def counts(self, term: str) -> Iterator[tuple[int, int]]:
        pairs = self.hits.get(term, [])
        return zip(pairs[::2], pairs[1::2], strict=True)

    def terms_around(self, place: int) -> set[str]:
        return {term for term, pairs in self.hits.items() if any(abs(each - place) <= 1 for each in pairs[::2])}


@dataclass(frozen=True)
class Corpus:
    parts: int
    messages: int
    length: int
    # How many parts have each term.
    spread: Mapping[str, int]


class Ranked(NamedTuple):
    part: Part
    place: int
    # From 0 to 1, beside the best message.
    score: float
    # How much of the query's weight the message itself has.
    share: float


def rank(parts: Sequence[Part], corpus: Corpus, terms: Collection[str]) -> list[Ranked]:
    """Messages, best first: each by its own BM25, its neighbours', and that of the part as a whole."""
    weights = {term: idf(_messages_with(term, parts, corpus), corpus.messages) for term in corpus.spread}
    whole_weight = sum(weights.get(term) or idf(0, corpus.messages) for term in terms)
    scored = []
    for part in parts:
        own, held, whole = defaultdict[int, float](float), defaultdict[int, float](float), 0.0
        for term, weight in weights.items():
            if counts := dict(part.counts(term)):
                for place, count in counts.items():
                    own[place] += term_score(weight, count, part.lengths[place], corpus.length / corpus.messages)
                    held[place] += weight
                part_weight = idf(corpus.spread[term], corpus.parts)
                whole += term_score(part_weight, sum(counts.values()), sum(part.lengths), corpus.length / corpus.parts)
        for place in {near for each in own for near in (each - 1, each, each + 1) if 0 <= near < len(part.lengths)}:
            score = own.get(place, 0) + _FROM_PREVIOUS * own.get(place - 1, 0) + _FROM_NEXT * own.get(place + 1, 0)
            scored.append((score, whole, part, place, held.get(place, 0)))
    best = max((each[0] for each in scored), default=1)
    best_whole = max((each[1] for each in scored), default=1)
    ranked = [
        Ranked(part, place, (score / best + whole / best_whole) / 2, held_weight / whole_weight)
        for score, whole, part, place, held_weight in scored
    ]
    return sorted(ranked, key=lambda each: (-each.score, -each.part.chat, each.part.start + each.place))


def _messages_with(term: str, parts: Sequence[Part], corpus: Corpus) -> float:
    """Exact when all the parts with the term were loaded, and otherwise scaled up from those that were."""
    found = [len(part.hits[term]) // 2 for part in parts if term in part.hits]
    return corpus.spread[term] * (sum(found) / len(found) if found else 1)
