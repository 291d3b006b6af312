"""Decides which topics a question is about: by name, by a misspelt name, by its words or by its meaning."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ai_workspace.api.names import compact
from ai_workspace.api.recall import FoundBy
from ai_workspace.common.server.database import Connection
from ai_workspace.common.text import Word, query_words
from workspace_memory.context import Context
from workspace_memory.model.summary import Summary
from workspace_memory.recall import store
from workspace_memory.recall.by_meaning import Meant
from workspace_memory.recall.question import Question
from workspace_memory.recall.ranking import Hit, Ranker
from workspace_memory.recall.words import ranker_for, word_hits
from workspace_memory.similarity import misspelt_names, siblings_among
from workspace_memory.store import derived

# A topic that scores under this share of the best one's is not shown, unless it has as many of the words.
_WORTH_SHOWING = 0.5


@dataclass(frozen=True)
class Found:
    topic: Summary
    by: FoundBy
    hits: list[Hit] = field(default_factory=list)


def find_topics(context: Context, question: Question, until: datetime | None) -> list[Found]:
    """Best first. Empty when the question names nothing and nothing answers it."""
    connection = context.connection
    named = _named(connection, question)
    words = question.words_beside(spelling for spelling, _ in named)
    if not words:
        return _distinct([found for _, found in named])
    ranker = ranker_for(connection, words)
    if unknown := ranker.unknown_words:
        named = _longest([*named, *_misspelt(connection, question, unknown)])
        ranker = Ranker(question.words_beside(spelling for spelling, _ in named), ranker.statistics)
    meant = Meant(context, question, question.text_beside(spelling for spelling, _ in named), ranker, until)
    meant.look_ahead()
    found = [
        Found(each.topic, each.by, meant.merged(word_hits(connection, ranker, each.topic.key, until), each.topic.key))
        for each in _distinct([found for _, found in named])
    ]
    found.sort(key=lambda each: -each.hits[0].score if each.hits else 0)
    if not ranker.words or (found and any(hit.words for hit in found[0].hits)):
        return found
    # A name may be in the question by chance, so when its topic lacks the words the others are asked too.
    others = _by_contents(connection, meant, by_words_only=bool(found))
    # Sprint 12 is no answer about sprint 13, however many words they share.
    if siblings := siblings_among(question.spellings, (compact(each.topic.key) for each in others)):
        # The question is about a name, then, and only what has all of it is an answer.
        others = [each for each in others if compact(each.topic.key) not in siblings]
        others = [each for each in others if any(ranker.coverage(hit) == 1 for hit in each.hits)]
    return _distinct([*found, *others])


def _named(connection: Connection, question: Question) -> list[tuple[str, Found]]:
    called = [
        (spelling, Found(topic, "name")) for spelling, topic in store.topics_called(connection, question.spellings)
    ]
    # Of topics whose names differ only in spacing, the one that is spelt as in the question comes first.
    called.sort(key=lambda pair: pair[1].topic.key != question.spellings[pair[0]].replace(" ", "-"))
    meant = [
        (spelling, found)
        for spelling, found in called
        if spelling == question.whole or question.words_beside([spelling]) != question.words
    ]
    if not meant and not question.asks_for_something:
        # All of the question reads as a way of asking, but a topic may be called "status" or "resume".
        meant = [(spelling, found) for spelling, found in called if _ends_with(question, spelling)]
    return _longest(meant)


def _ends_with(question: Question, spelling: str) -> bool:
    return question.asked.endswith(spelling) and bool(query_words(question.spellings[spelling]))


def _misspelt(connection: Connection, question: Question, unknown: Sequence[Word]) -> list[tuple[str, Found]]:
    """Only a word that memory does not hold is taken for a typo."""
    suspects = {
        spelling: words
        for spelling, words in question.spellings.items()
        if any(word.text[:-1] in spelling for word in unknown if word.text[1:])
    }
    keys = misspelt_names(suspects, derived.all_names(connection)) if suspects else {}
    topics = derived.topics_with_keys(connection, keys.values()) if keys else {}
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


def _by_contents(connection: Connection, meant: Meant, *, by_words_only: bool) -> list[Found]:
    by_words = word_hits(connection, meant.ranker, None, meant.until)
    hits = by_words if by_words_only else meant.merged(by_words, None)
    by_topic = defaultdict(list)
    for hit in hits:
        by_topic[hit.item.topic].append(hit)
    scores = meant.ranker.topic_scores(by_words)
    if hits != by_words:
        # A word of a topic's name still counts, after what was found by meaning.
        top = max(scores.values(), default=0)
        by_name = {key: _WORTH_SHOWING for key, _ in meant.ranker.statistics.names if scores.get(key) == top}
        scores = by_name | {key: own[0].score for key, own in by_topic.items()}
    floor = max(scores.values(), default=0) * _WORTH_SHOWING
    complete = {hit.item.topic for hit in hits if hit.has_words_of(hits[0])}
    worthy = [key for key, score in scores.items() if score >= floor or key in complete]
    topics = derived.topics_with_keys(connection, worthy).values()
    ranked = sorted(topics, key=lambda topic: (round(scores[topic.key], 6), topic.written), reverse=True)
    return [Found(topic, _found_by(by_topic[topic.key]), by_topic[topic.key]) for topic in ranked]


def _found_by(hits: Sequence[Hit]) -> FoundBy:
    return "meaning" if hits and not hits[0].words else "contents"
