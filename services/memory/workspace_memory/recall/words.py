"""Finds items by their words."""

from collections.abc import Sequence
from datetime import datetime

from ai_workspace.common.server.database import Connection
from ai_workspace.common.text import Word
from workspace_memory.recall import store
from workspace_memory.recall.ranking import Hit, Ranker, terms_of

_IN_ONE_TOPIC = 24
# Across topics, each gives only a few, so that one which says a thing many times hides no other's answer.
_FROM_EACH_TOPIC, _ACROSS_TOPICS = 6, 60


def ranker_for(connection: Connection, words: Sequence[Word]) -> Ranker:
    return Ranker(words, store.statistics(connection, {term for word in words for term in terms_of(word)}))


def word_hits(connection: Connection, ranker: Ranker, topic: str | None, until: datetime | None) -> list[Hit]:
    plan = ranker.reading_plan()
    if not plan:
        return []
    each, limit = (_IN_ONE_TOPIC, _IN_ONE_TOPIC) if topic else (_FROM_EACH_TOPIC, _ACROSS_TOPICS)
    items = store.best_items(connection, plan, ranker.mean_length, topic=topic, until=until, each=each, limit=limit)
    return ranker.hits(items)
