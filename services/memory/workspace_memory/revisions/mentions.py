"""Finds the items that still hold the words of what was forgotten. The owner decides whether they go too."""

from collections.abc import Collection

from ai_workspace.api.notes import ItemRef
from ai_workspace.common.server.database import Connection
from ai_workspace.common.text import query_words
from workspace_memory.model.items import Item
from workspace_memory.recall.words import ranker_for, word_hits

_MAX_TEXTS = 100
_MAX_MENTIONS = 20
# A word in no more items than this, such as a code name or an amount, gives the forgotten text away by itself.
_RARE = 3
_MOST_OF_IT = 0.6


def mentions(connection: Connection, texts: Collection[str]) -> list[ItemRef]:
    """Those that hold the most of a text first."""
    found: dict[str, tuple[float, Item]] = {}
    for text in list(texts)[:_MAX_TEXTS]:
        ranker = ranker_for(connection, query_words(text))
        counts = ranker.statistics.containing
        rare = {
            position
            for position, word in enumerate(ranker.words)
            if all(0 < counts.get(term, 0) <= _RARE for term in word.core)
        }
        for hit in word_hits(connection, ranker, None, None):
            share = len(hit.words) / len(ranker.words)
            if share >= _MOST_OF_IT or hit.words & rare:
                found[hit.item.id] = max(found.get(hit.item.id, (0, hit.item)), (share, hit.item))
    best = sorted(found.values(), reverse=True)[:_MAX_MENTIONS]
    return [ItemRef(id=item.id, text=item.text, kind=item.kind, topic=item.topic) for _, item in best]
