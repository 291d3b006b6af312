"""Likeness between names and between texts. It only ever produces a hint or a search result, never a change."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from ai_workspace.common.text import Word, analyse, query_words
from workspace_memory.model.items import Item

_SHARED_FOR_CONFLICT = 0.6
_MIN_LIKENESS = 55


def misspelt_names(spellings: Iterable[str], names: Mapping[str, str]) -> dict[str, str]:
    """For each spelling that is a slip of the keys away from a name, that name's topic."""
    # Decomposed, so that one wrong Korean letter is one slip and a short Korean name is long enough to judge.
    topics = {unicodedata.normalize("NFD", name): topic for name, topic in names.items()}
    found = {}
    for spelling in spellings:
        letters = unicodedata.normalize("NFD", spelling)
        slips = 0 if len(letters) < 4 else 1 if len(letters) < 10 else 2
        for name, _, _ in process.extract(letters, topics.keys(), scorer=OSA.distance, score_cutoff=slips):
            # sprint-12 is not a misspelling of sprint-13.
            if re.findall(r"\d+", name) == re.findall(r"\d+", letters):
                found[spelling] = topics[name]
                break
    return found


def nearest_names(text: str, names: Mapping[str, str], limit: int) -> list[str]:
    near = process.extract(text, names.keys(), scorer=fuzz.ratio, score_cutoff=_MIN_LIKENESS, limit=limit)
    return [names[name] for name, _, _ in near]


def nearest_items(texts: Iterable[str], items: Collection[Item], limit: int) -> Iterator[list[Item]]:
    """For each of the texts."""
    analysed = [(item, " ".join(analyse(item.text))) for item in items]
    for text in texts:
        wanted = " ".join(analyse(text))
        scored = (
            (max(fuzz.token_set_ratio(wanted, terms), fuzz.ratio(text, item.text)), item) for item, terms in analysed
        )
        ranked = sorted(scored, key=lambda pair: pair[0], reverse=True)
        yield [item for score, item in ranked[:limit] if score >= _MIN_LIKENESS]


def possible_conflicts(decisions: Iterable[str], earlier: Collection[Item], limit: int) -> list[Item]:
    """Earlier decisions that share most of their words with a new one, or most of the new one's."""
    new = [(query_words(decision), set(analyse(decision))) for decision in decisions]
    shares: dict[str, float] = {}
    for item in earlier:
        other_words = query_words(item.text)
        other_terms = {term for word in other_words for term in word.terms}
        share = max(max(_share(words, other_terms), _share(other_words, terms)) for words, terms in new)
        if share >= _SHARED_FOR_CONFLICT:
            shares[item.id] = share
    alike = (item for item in earlier if item.id in shares)
    return sorted(alike, key=lambda item: (shares[item.id], item.recency), reverse=True)[:limit]


def _share(words: Sequence[Word], terms: set[str]) -> float:
    return sum(word.found_in(terms) for word in words if not terms.isdisjoint(word.core)) / max(len(words), 1)
