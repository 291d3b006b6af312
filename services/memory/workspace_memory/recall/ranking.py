"""Scores items and topics against a query's words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ai_workspace.text import Word, analyse, idf, term_score
from workspace_memory.recall.store import Statistics
from workspace_memory.state.items import Item

# How many postings one search reads. Rare terms are read whole, and common ones share the rest.
_POSTINGS = 6000
_CLOSED_ITEM = 0.85
_NAME = 1.5


@dataclass(frozen=True)
class Hit:
    item: Item
    by_word: list[float]

    @cached_property
    def score(self) -> float:
        return sum(self.by_word)


@dataclass(frozen=True)
class Ranker:
    words: Sequence[Word]
    statistics: Statistics

    @property
    def mean_length(self) -> float:
        return max(self.statistics.term_count / max(self.statistics.item_count, 1), 1)

    @property
    def unknown_words(self) -> list[Word]:
        return [word for word in self.words if not word.found_in(self.statistics.containing)]

    @cached_property
    def weights(self) -> dict[str, float]:
        """A Korean word has several terms. It counts for a little more than an English one, not several times more."""
        total, containing = self.statistics.item_count, self.statistics.containing
        return {
            term: idf(containing.get(term, 0), total) / len(word.core) ** 0.75
            for word in self.words
            for term in word.core
        }

    def reading_plan(self) -> dict[str, tuple[float, int]]:
        containing = self.statistics.containing
        terms = sorted((term for term in self.weights if term in containing), key=lambda term: containing[term])
        plan, left = {}, _POSTINGS
        for position, term in enumerate(terms):
            depth = min(containing[term], max(left // min(len(terms) - position, 3), 100))
            plan[term], left = (self.weights[term], depth), left - depth
        return plan

    def hits(self, items: Iterable[Item]) -> list[Hit]:
        """Best first. An item that has only a fragment of a word is no hit."""
        hits, mean_length = [], self.mean_length
        for item in items:
            terms = analyse(item.text)
            share = 1 if item.state == "current" else _CLOSED_ITEM
            by_word = [
                share * sum(term_score(self.weights[t], terms.count(t), len(terms), mean_length) for t in word.core)
                if word.partly_in(terms)
                else 0
                for word in self.words
            ]
            if any(by_word):
                hits.append(Hit(item, by_word))
        return sorted(hits, key=lambda hit: (hit.score, hit.item.recency), reverse=True)

    def topic_scores(self, hits: Iterable[Hit]) -> dict[str, float]:
        """Half for a topic's best item, and half for how well its items and its name cover the words together."""
        best: dict[str, float] = defaultdict(float)
        covered: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(self.words))
        for hit in hits:
            best[hit.item.topic] = max(best[hit.item.topic], hit.score)
            covered[hit.item.topic] = list(map(max, covered[hit.item.topic], hit.by_word))
        for topic, terms in self.statistics.names:
            by_word = [_NAME * sum(map(self.weights.__getitem__, w.core)) * w.found_in(terms) for w in self.words]
            if any(by_word):
                best[topic] = max(best[topic], sum(by_word))
                covered[topic] = list(map(max, covered[topic], by_word))
        return {topic: (best[topic] + sum(covered[topic])) / 2 for topic in best}
