"""Finds the topics that a new one may be, under another name."""

from collections.abc import Sequence

from ai_workspace.api.embedding import Vector
from ai_workspace.api.names import compact
from ai_workspace.common.meaning.ranking import cosine, is_korean
from ai_workspace.common.text import query_words
from workspace_memory.context import Context
from workspace_memory.meaning.store import nearest_items
from workspace_memory.model.summary import Summary
from workspace_memory.similarity import have_other_marks, misspelt_names, shared_words, siblings_among
from workspace_memory.store import derived

_MOST = 3
_TEXTS_COMPARED, _NEIGHBOURS = 4, 8
_NAMES_TRANSLATED = 32
# Cosines: of a name and its translation, of names that need their contents to agree too, and of such contents.
_SAME_NAME, _RELATED_NAME, _RELATED_CONTENTS = 0.9, 0.82, 0.86
_MOST_WORDS = 0.65

# Names are no items, so no table holds their vectors.
_name_vectors: dict[str, Vector] = {}
_MAX_NAME_VECTORS = 2000


def likely_twins(context: Context, topic: Summary, vectors: Sequence[Vector]) -> list[str]:
    """`vectors` are of the topic's first items."""
    own, spelling = compact(topic.key), topic.key.replace("-", " ")
    known = derived.all_names(context.connection)
    siblings = siblings_among({own: spelling}, known)
    names = {
        name: key
        for name, key in known.items()
        if key != topic.key and not have_other_marks(own, name) and name not in siblings
    }
    others = list(dict.fromkeys(reversed(names.values())))
    alike = _with_contents_like(context, vectors) if others else set()
    by_words = [key for key in others if _share_words(spelling, key.replace("-", " "), key in alike)]
    described = _described_as(context, spelling) if others else set()
    translated = _translations(context, spelling, [key for key in others if is_korean(key) != is_korean(own)], alike)
    return list(
        dict.fromkeys(
            [
                *misspelt_names({own: spelling}, names).values(),
                *translated,
                *by_words,
                *(key for key in others if key in described),
            ]
        )
    )[:_MOST]


def _share_words(name: str, other: str, contents_agree: bool) -> bool:
    """One name may be all in the other. A single shared word takes like contents too."""
    shared = shared_words(name, other)
    is_contained = shared == 1 and min(len(query_words(name)), len(query_words(other))) > 1
    return is_contained or (shared > 0 and contents_agree)


def _described_as(context: Context, name: str) -> set[str]:
    """Topics whose context says what the new name says, as a code name's does of the product."""
    vector = context.meaning.of_query(name) if len(query_words(name)) > 1 else None
    if vector is None:
        return set()
    near = nearest_items(context.connection, vector, _NEIGHBOURS, kinds=["context"], listed_only=True)
    items = {item.id: item for item in derived.items_with_ids(context.connection, [each.id for each in near])}
    return {
        each.topic
        for each in near
        if each.cosine >= _SAME_NAME or (each.id in items and shared_words(name, items[each.id].text) >= _MOST_WORDS)
    }


def _with_contents_like(context: Context, vectors: Sequence[Vector]) -> set[str]:
    near = (
        each for vector in vectors[:_TEXTS_COMPARED] for each in nearest_items(context.connection, vector, _NEIGHBOURS)
    )
    return {each.topic for each in near if each.cosine >= _RELATED_CONTENTS}


def _translations(context: Context, name: str, keys: Sequence[str], alike: set[str]) -> list[str]:
    spelt = {key: key.replace("-", " ") for key in sorted(keys, key=lambda key: key not in alike)[:_NAMES_TRANSLATED]}
    if not spelt:
        return []
    if len(_name_vectors) > _MAX_NAME_VECTORS:
        _name_vectors.clear()
    missing = [each for each in (name, *spelt.values()) if each not in _name_vectors]
    made = zip(missing, context.meaning.embedder.now(missing), strict=True)
    _name_vectors.update({each: vector for each, vector in made if vector})
    own = _name_vectors.get(name)
    return [
        key
        for key, other in spelt.items()
        if own
        and (vector := _name_vectors.get(other))
        and cosine(own, vector) >= (_RELATED_NAME if key in alike else _SAME_NAME)
    ]
