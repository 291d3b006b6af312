"""A passage's term counts, packed so that a few can be looked up without unpacking the rest."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ai_workspace.common.text import tally

_TERM = re.compile(rb" ([^:]+)")
_REPEATED_TERM = re.compile(rb" ([^:]+):(?:[3-9]|\d\d)")


@dataclass(frozen=True)
class Analysis:
    """Each passage's packed terms and its length in terms, and the words of the whole text."""

    passages: list[tuple[bytes, int]]
    spellings: str

    @property
    def length(self) -> int:
        return sum(length for _, length in self.passages)


def analyse_passages(texts: Iterable[str]) -> Analysis:
    passages, spellings = [], set()
    for text in texts:
        counts, words = tally(text)
        passages.append(
            ("".join([f" {term}:{count}" for term, count in counts.items()]).encode(), sum(counts.values()))
        )
        spellings |= words
    return Analysis(passages, " ".join(sorted(spellings)))


def all_terms(packed: bytes) -> list[bytes]:
    return _TERM.findall(packed)


def repeated_terms(packed: bytes) -> list[bytes]:
    """Those that occur three times or more."""
    return _REPEATED_TERM.findall(packed)


def needles(terms: Iterable[str]) -> dict[str, bytes]:
    return {term: f" {term}:".encode() for term in terms}


def counts_in(packed: bytes, wanted: Mapping[str, bytes]) -> dict[str, int]:
    """`wanted` comes from `needles`."""
    counts = {}
    for term, needle in wanted.items():
        if (position := packed.find(needle)) >= 0:
            start = position + len(needle)
            counts[term] = int(packed[start : start + 8].partition(b" ")[0])
    return counts
