"""Scores items and topics against a query's words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ai_workspace.common.text import Word, analyse, idf, term_score
from workspace_memory.model.bodies import PREFERENCES
from workspace_memory.model.items import Item
from workspace_memory.recall.store import Statistics
from workspace_memory.similarity import may_be_a_person

# How many postings one search reads. Rare terms are read whole, and common ones share the rest.
_POSTINGS = 6000
# A common term is read at least this far, and no term takes more than its part of what this many have left.
_LEAST_POSTINGS, _SHARED_AMONG = 100, 3
# Factors: for an item that no longer holds, for a word of a topic's name, and for each word that other items add.
_CLOSED_ITEM = 0.9
_NAME = 1.5
_FURTHER_WORDS = 0.2
# A Korean word has several terms. It counts for a little more than an English one, not several times more.
_DAMPING_OF_TERMS = 0.75
# A particle counts a little, since a noun such as 권한 can pass for one.
_PARTICLE = 1 / 3
# In terms. Among terse notes, a plain sentence would otherwise count as long, and lose to one with fewer of the words.
_SHORT_SENTENCE = 8


class Hit(NamedTuple):
    item: Item
    score: float
    # The positions of the query's words that it has.
    words: frozenset[int]

    def has_words_of(self, other: "Hit") -> bool:
        return bool(other.words) and self.words >= other.words


def terms_of(word: Word) -> dict[str, float]:
    """Each term's share of its word."""
    share = 1 / len(word.core) ** _DAMPING_OF_TERMS
    return {term: share * _PARTICLE for term in word.terms if len(term) > 1} | dict.fromkeys(word.core, share)


def _is_in(word: Word, terms: frozenset[str]) -> bool:
    """Most of a compound is a hit. Most of a person's name is someone else."""
    return all(term in terms for term in word.core) if may_be_a_person(word.text) else word.partly_in(terms)


@dataclass(frozen=True)
class Ranker:
    words: Sequence[Word]
    statistics: Statistics
    # Many items have the same few of the query's terms.
    _matched: dict[frozenset[str], tuple[frozenset[int], dict[str, float]]] = field(default_factory=dict)

    @cached_property
    def mean_length(self) -> float:
        return max(self.statistics.term_count / max(self.statistics.item_count, 1), _SHORT_SENTENCE)

    @property
    def unknown_words(self) -> list[Word]:
        return [word for word in self.words if not word.found_in(self.statistics.containing)]

    @cached_property
    def weights(self) -> dict[str, float]:
        total, containing = self.statistics.item_count, self.statistics.containing
        shares = {term: share for word in self.words for term, share in terms_of(word).items()}
        return {term: share * idf(containing.get(term, 0), total) for term, share in shares.items()}

    @cached_property
    def _weights_of_words(self) -> list[float]:
        return [sum(self.weights[term] for term in word.core) for word in self.words]

    @cached_property
    def _terms(self) -> frozenset[str]:
        return frozenset(term for word in self.words for term in (*word.terms, *word.core))

    def coverage(self, hit: Hit) -> float:
        """The share of the question's weight that is in the words which the hit has."""
        weights = self._weights_of_words
        return 1 - sum(weight for position, weight in enumerate(weights) if position not in hit.words) / sum(weights)

    def reading_plan(self) -> dict[str, tuple[float, int]]:
        containing = self.statistics.containing
        terms = sorted((term for term in self.weights if term in containing), key=lambda term: containing[term])
        plan, left = {}, _POSTINGS
        for position, term in enumerate(terms):
            depth = min(containing[term], max(left // min(len(terms) - position, _SHARED_AMONG), _LEAST_POSTINGS))
            plan[term], left = (self.weights[term], depth), left - depth
        return plan

    def hits(self, items: Iterable[Item]) -> list[Hit]:
        """Best first. An item that has only a fragment of a word is no hit."""
        hits = []
        for item in items:
            terms = analyse(item.text)
            score, words = self._score(terms, self.mean_length)
            if words and item.topic != PREFERENCES:
                hits.append(Hit(item, score * (1 if item.state == "current" else _CLOSED_ITEM), words))
        return sorted(hits, key=lambda hit: (hit.score, hit.item.recency), reverse=True)

    def topic_scores(self, hits: Iterable[Hit]) -> dict[str, float]:
        """By words: a topic's best item or name, and a little more for each further word that its others have."""
        scored = [(hit.item.topic, hit.score, hit.words) for hit in hits]
        for topic, terms in self.statistics.names:
            score, words = self._score(terms, len(terms))
            scored += [(topic, score * _NAME, words)] if words else []
        best: dict[str, tuple[float, frozenset[int]]] = {}
        covered: dict[str, set[int]] = defaultdict(set)
        for topic, score, words in sorted(scored, key=lambda each: -each[1]):
            best.setdefault(topic, (score, words))
            covered[topic] |= words
        return {
            topic: score * (1 + _FURTHER_WORDS * len(covered[topic] - words) / len(words))
            for topic, (score, words) in best.items()
        }

    def _score(self, terms: Sequence[str], mean_length: float) -> tuple[float, frozenset[int]]:
        """BM25, times the weight of what was found. In one-line texts, BM25 alone lets brevity outrank a third word."""
        words, found = self._match(self._terms.intersection(terms))
        bm25 = sum(term_score(weight, terms.count(term), len(terms), mean_length) for term, weight in found.items())
        return bm25 * sum(found.values()), words

    def _match(self, shared: frozenset[str]) -> tuple[frozenset[int], dict[str, float]]:
        """The words that these of the query's terms make up, and the weights of the terms that are in those words."""
        if shared not in self._matched:
            words = frozenset(position for position, word in enumerate(self.words) if _is_in(word, shared))
            found = shared.intersection(term for position in words for term in self.words[position].terms)
            self._matched[shared] = words, {term: weight for term, weight in self.weights.items() if term in found}
        return self._matched[shared]
