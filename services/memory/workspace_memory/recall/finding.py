"""Decides which topics a question is about: by name, by a misspelt name, by contents, or else by recency."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ai_workspace.common.server.database import Connection
from ai_workspace.common.text import Word, query_words
from workspace_memory.model.items import KINDS
from workspace_memory.model.summary import Summary
from workspace_memory.recall import store
from workspace_memory.recall.question import Question
from workspace_memory.recall.ranking import Hit, Ranker, terms_of
from workspace_memory.similarity import misspelt_names
from workspace_memory.store import derived as state

_CANDIDATES = 24
# A topic that scores under this share of the best one's is not shown.
_WORTH_SHOWING = 0.5

FoundBy = Literal["name", "similar_name", "contents", "recency"]


@dataclass(frozen=True)
class Found:
    topic: Summary
    by: FoundBy
    hits: list[Hit] = field(default_factory=list)


def find_topics(connection: Connection, question: Question, until: datetime | None) -> list[Found]:
    """Best first. Empty when the question names nothing and its words are nowhere."""
    named = _named(connection, question)
    words = question.words_beside(spelling for spelling, _ in named)
    if not words:
        return _distinct([found for _, found in named])
    ranker = Ranker(words, store.statistics(connection, {term for word in words for term in terms_of(word)}))
    if unknown := ranker.unknown_words:
        named = _longest([*named, *_misspelt(connection, question, unknown)])
        ranker = Ranker(question.words_beside(spelling for spelling, _ in named), ranker.statistics)
    found = [
        Found(each.topic, each.by, _hits(connection, ranker, each.topic.key, until))
        for each in _distinct([found for _, found in named])
    ]
    found.sort(key=lambda each: -each.hits[0].score if each.hits else 0)
    if not ranker.words or (found and found[0].hits):
        return found
    # A name may be in the question by chance, so when its topic has no answer the others are asked too.
    return _distinct([*found, *_by_contents(connection, ranker, until)])


def recent_topics(
    connection: Connection, question: Question, since: datetime | None, until: datetime | None, limit: int
) -> tuple[list[Found], int]:
    """For a question about no topic in particular. Also returns how many there are."""
    kinds = [KINDS["summary" if name == "handoffs" else name] for name in question.lists]
    keys = store.topics_with_activity(connection, kinds, question.stage, since, until)
    topics = state.topics_with_keys(connection, keys[:limit])
    return [Found(topics[key], "recency") for key in keys[:limit]], len(keys)


def _named(connection: Connection, question: Question) -> list[tuple[str, Found]]:
    called = [
        (spelling, Found(topic, "name")) for spelling, topic in store.topics_called(connection, question.spellings)
    ]
    meant = [
        (spelling, found)
        for spelling, found in called
        if spelling == question.whole or question.words_beside([spelling]) != question.words
    ]
    if not meant and not (question.words or question.lists or question.period or question.stage):
        # All of the question reads as a way of asking, but a topic may be called "status" or "resume".
        meant = [(spelling, found) for spelling, found in called if _ends_with(question, spelling)]
    return _longest(meant)


def _ends_with(question: Question, spelling: str) -> bool:
    return question.asked.endswith(spelling) and bool(query_words(question.spellings[spelling]))


def _misspelt(connection: Connection, question: Question, unknown: Sequence[Word]) -> list[tuple[str, Found]]:
    """Only a word that memory does not hold is taken for a typo."""
    suspects = [each for each in question.spellings if any(word.text[:-1] in each for word in unknown if word.text[1:])]
    keys = misspelt_names(suspects, state.all_names(connection)) if suspects else {}
    topics = state.topics_with_keys(connection, keys.values()) if keys else {}
    return [
        (spelling, Found(topics[key], "similar_name"))
        for spelling, key in keys.items()
        if any(word not in question.words_beside([spelling]) for word in unknown)
    ]


def _longest(named: list[tuple[str, Found]]) -> list[tuple[str, Found]]:
    """In "atlas mobile", the topic atlas-mobile is named and the topic atlas is not."""
    kept = [
        (spelling, found)
        for spelling, found in named
        if not any(spelling != other and spelling in other and found.topic.key != it.topic.key for other, it in named)
    ]
    return sorted(kept, key=lambda pair: (pair[1].by != "name", -len(pair[0])))


def _distinct(found: list[Found]) -> list[Found]:
    first: dict[str, Found] = {}
    for each in found:
        first.setdefault(each.topic.key, each)
    return list(first.values())


def _hits(connection: Connection, ranker: Ranker, topic: str | None, until: datetime | None) -> list[Hit]:
    plan = ranker.reading_plan()
    if not plan:
        return []
    return ranker.hits(
        store.best_items(connection, plan, ranker.mean_length, topic=topic, until=until, limit=_CANDIDATES)
    )


def _by_contents(connection: Connection, ranker: Ranker, until: datetime | None) -> list[Found]:
    hits = _hits(connection, ranker, None, until)
    scores = ranker.topic_scores(hits)
    floor = max(scores.values(), default=0) * _WORTH_SHOWING
    topics = state.topics_with_keys(connection, [key for key, score in scores.items() if score >= floor])
    ranked = sorted(topics.values(), key=lambda topic: (round(scores[topic.key], 6), topic.written), reverse=True)
    return [Found(topic, "contents", [hit for hit in hits if hit.item.topic == topic.key]) for topic in ranked]
