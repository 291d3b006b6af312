"""Adds to the hits by words those that say the same in other words, or in the other language."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from ai_workspace.api.embedding import Vector
from ai_workspace.common.meaning.ranking import is_korean
from ai_workspace.common.meaning.store import digest_of
from ai_workspace.common.text.exact import is_exact
from workspace_memory.context import Context
from workspace_memory.meaning.store import ITEMS, nearest_items
from workspace_memory.model.bodies import PREFERENCES
from workspace_memory.model.items import Item
from workspace_memory.model.kinds import KIND_IN_LIST, KINDS
from workspace_memory.recall.question import Question
from workspace_memory.recall.ranking import Hit, Ranker
from workspace_memory.store import derived

_CANDIDATES = 24
# Cosines. Unrelated texts average 0.72, and the same thing said in the other language scores a little lower.
_FLOOR, _FLOOR_FOR_ONE_WORD = 0.8, 0.83
_OTHER_LANGUAGE = 0.015
# What having all of the question's words adds. A part of them adds much less, as common words often match by chance.
_ALL_WORDS = 0.15
# For an item of the list that the question names, and against one that is closed or only reports on others.
_KIND_ASKED_FOR, _SECONDARY = 0.03, 0.015
# Nothing further than this below the best hit is an answer.
_SPREAD = 0.07
_LATIN, _HANGUL = re.compile("[A-Za-z]"), re.compile("[가-힣]")


@dataclass(frozen=True)
class Meant:
    """A question, without the topic's name. The model is asked once, and only if words leave something open."""

    context: Context
    question: Question
    text: str
    ranker: Ranker
    until: datetime | None

    def look_ahead(self) -> None:
        """No item has a word that memory lacks, so the model may as well work while the others are looked up."""
        if self.ranker.unknown_words:
            _ = self._wait_for_vector

    def merged(self, hits: Sequence[Hit], topic: str | None) -> list[Hit]:
        """Best first. Where the model had a say, scores run from 0 at the edge of the spread to 1."""
        if not self.ranker.words or any(self.ranker.coverage(hit) == 1 for hit in hits) or not self._vector:
            return list(hits)
        found = {hit.item.id: hit for hit in (*self._near(self._vector, topic), *self._rescored(self._vector, hits))}
        edge = max((hit.score for hit in found.values()), default=0) - _SPREAD
        merged = [hit._replace(score=(hit.score - edge) / _SPREAD) for hit in found.values() if hit.score > edge]
        if topic is None and merged:
            # The model does not hide another topic that has all the words which the best hit has.
            best, shown = max(merged, key=lambda hit: hit.score), {hit.item.topic for hit in merged}
            peers = [hit for hit in hits if hit.has_words_of(best) and hit.item.topic not in shown]
            merged += [hit._replace(score=0) for hit in peers]
        return sorted(merged, key=lambda hit: (hit.score, hit.item.recency), reverse=True)

    @cached_property
    def _wait_for_vector(self) -> Callable[[], Vector | None]:
        is_literal = is_exact(" ".join(word.text for word in self.ranker.words))
        return (lambda: None) if is_literal else self.context.meaning.embedder.begin_query(self.text)

    @cached_property
    def _vector(self) -> Vector | None:
        return self._wait_for_vector()

    @cached_property
    def _is_korean(self) -> bool:
        return is_korean(self.text)

    @cached_property
    def _kinds(self) -> list[str]:
        return [KIND_IN_LIST[name] for name in self.question.lists if name in KIND_IN_LIST]

    def _near(self, vector: Vector, topic: str | None) -> Iterator[Hit]:
        connection = self.context.connection
        nearest = nearest_items(connection, vector, _CANDIDATES, topic=topic)
        if self._kinds:
            nearest += nearest_items(connection, vector, _CANDIDATES, topic=topic, kinds=self._kinds)
        cosines = {near.id: near.cosine for near in nearest}
        for item in derived.items_with_ids(connection, cosines):
            if self._may_answer(item, cosines[item.id]):
                yield Hit(item, self._likeness(item, cosines[item.id]), frozenset())

    def _rescored(self, vector: Vector, hits: Sequence[Hit]) -> Iterator[Hit]:
        digests = [digest_of(hit.item.text) for hit in hits]
        stored = ITEMS.cosines(self.context.connection, vector, digests) if hits else {}
        for hit, digest in zip(hits, digests, strict=True):
            # One that has no vector yet is taken to be just near enough.
            likeness = self._likeness(hit.item, stored.get(digest, _FLOOR))
            yield hit._replace(score=likeness + _ALL_WORDS * self.ranker.coverage(hit) ** 2)

    def _likeness(self, item: Item, cosine: float) -> float:
        is_translated = is_korean(item.text) != self._is_korean
        is_secondary = item.state != "current" or KINDS[item.kind].life == "report"
        asked_for = _KIND_ASKED_FOR * (item.kind in self._kinds)
        return cosine + _OTHER_LANGUAGE * is_translated + asked_for - _SECONDARY * is_secondary

    def _may_answer(self, item: Item, cosine: float) -> bool:
        if item.topic == PREFERENCES or (self.until and item.at > self.until):
            return False
        is_a_sentence = len(self.text.split()) > 2 and not self.question.resumes
        if len(self.ranker.words) > 1 or is_a_sentence:
            return self._likeness(item, cosine) >= _FLOOR
        # A lone word that memory lacks is as likely a name, and names all look alike to the model.
        is_mostly_korean = len(_HANGUL.findall(item.text)) > len(_LATIN.findall(item.text))
        is_translation = is_mostly_korean != is_korean(self.ranker.words[0].text)
        return is_translation and self._likeness(item, cosine) >= _FLOOR_FOR_ONE_WORD
