"""Turns the words of a query into weighted terms, by the statistics of the folder being searched."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

from ai_workspace.common.server.database import Pool
from ai_workspace.common.text import Word, idf, query_words, spelling
from workspace_search.engine.client import Engine
from workspace_search.extraction import is_supported
from workspace_search.finding import candidates
from workspace_search.finding.spelling import alternatives

MAX_WORDS = 64
_MAX_TERMS = 256
_MAX_CORRECTED_WORDS = 4
_ALTERNATIVES_PER_WORD = 3
_GUESS_WEIGHT = 0.5
_EXTENSION = re.compile(r"(?<=\S)\.[A-Za-z]\w{1,4}\b")


@dataclass(frozen=True)
class Query:
    text: str
    # How many the folder has.
    passages: int
    words: list[Word]
    # What is searched for in place of each word that no file has.
    guesses: dict[str, list[Word]]
    # Only terms that occur, the weightiest first.
    weights: dict[str, float]

    @cached_property
    def whole_weight(self) -> float:
        """What a passage with every word would score. A term that no passage has weighs the most."""
        absent = idf(0, self.passages)
        return sum(self.weights.get(term, absent) for term in {term for word in self.words for term in word.terms}) or 1

    def admits(self, terms: Container[str]) -> bool:
        """A stray syllable in common does not make a file a result."""
        guessed = (guess for guesses in self.guesses.values() for guess in guesses)
        return any(word.partly_in(terms) for word in self.words) or any(word.found_in(terms) for word in guessed)

    def is_met_by(self, terms: Container[str]) -> bool:
        return all(word.found_in(terms) for word in self.words)


def words_of(text: str) -> list[Word]:
    """An extension is no word: `missing.pdf` must not find every PDF."""
    return query_words(_EXTENSION.sub(lambda found: "" if is_supported(f"file{found[0]}") else found[0], text))


def weigh(pool: Pool, engine: Engine, text: str, within: list[str], passages: int) -> Query:
    words = words_of(text)[:MAX_WORDS]
    if not passages:
        return Query(text, passages, words, {}, {})
    terms = list(dict.fromkeys(term for word in words for term in word.terms))[:_MAX_TERMS]
    counts = candidates.frequencies(engine, terms, within)
    unknown = [word for word in words if not word.found_in(counts) and spelling(word.text)][:_MAX_CORRECTED_WORDS]
    with pool.connection() as connection:
        options = {word.text: query_words(" ".join(alternatives(connection, spelling(word.text)))) for word in unknown}
    optional_terms = {term for each in options.values() for word in each for term in word.core}
    known = counts | candidates.frequencies(engine, optional_terms - set(terms), within)
    guesses = {
        written: usable[:_ALTERNATIVES_PER_WORD]
        for written, each in options.items()
        if (usable := [word for word in each if all(term in known for term in word.core)])
    }
    guessed_terms = {term for each in guesses.values() for word in each for term in word.core}
    weights = {term: _GUESS_WEIGHT * idf(known[term], passages) for term in guessed_terms}
    weights |= {term: idf(count, passages) for term, count in counts.items()}
    return Query(text, passages, words, guesses, dict(sorted(weights.items(), key=lambda each: (-each[1], each[0]))))
