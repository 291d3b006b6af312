"""Marks a query's words in a text, or what changed in it. It gives pieces, never markup, so templates escape them."""

import re
import unicodedata
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

_MAX_WORDS = 20
_LEAST_LIKENESS = 0.4
_WORD = re.compile(r"\d+(?:[,.]\d+)*|[^\W\d]+|\s+|.")
_FILLERS = re.compile("a|an|and|are|at|by|did|do|for|how|in|is|it|of|on|or|the|to|was|we|what|why|with", re.IGNORECASE)


class Piece(NamedTuple):
    text: str
    is_match: bool


def highlight(text: str, query: str) -> list[Piece]:
    pattern = _any_word_of(query)
    parts = pattern.split(text) if pattern else [text]
    return [Piece(part, is_match=bool(position % 2)) for position, part in enumerate(parts) if part]


def changed_words(old: str, new: str) -> tuple[list[Piece], list[Piece]]:
    """Nothing is marked in lines that have little in common."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    matcher = SequenceMatcher(str.isspace, before, after)
    if matcher.ratio() < _LEAST_LIKENESS:
        return [Piece(old, is_match=False)], [Piece(new, is_match=False)]
    edits = [(tag != "equal", before[a:b], after[c:d]) for tag, a, b, c, d in matcher.get_opcodes()]
    return (
        [Piece("".join(words), is_edit) for is_edit, words, _ in edits if words],
        [Piece("".join(words), is_edit) for is_edit, _, words in edits if words],
    )


@lru_cache(maxsize=8)
def _any_word_of(query: str) -> re.Pattern[str] | None:
    words = re.findall(r"\w+(?:[,.]\d+)*", unicodedata.normalize("NFC", query))[:_MAX_WORDS]
    words = [word for word in words if not _FILLERS.fullmatch(word)] or words
    patterns = [_pattern(word) for word in sorted(set(words), key=len, reverse=True)]
    return re.compile(f"({'|'.join(patterns)})", re.IGNORECASE) if patterns else None


def _pattern(word: str) -> str:
    if not word.isascii():
        # The last syllable of a longer Korean word is often a particle, which the text need not share.
        return re.escape(word) + "?" * (len(word) > 2 and "가" <= word[-1] <= "힣")
    if word.replace(",", "").isdigit():
        return r"(?<!\d)" + ",?".join(word.replace(",", "")) + r"(?!\d)"
    return r"(?<![a-z])" + re.escape(word) + (r"[a-z]*" if len(word) > 3 else r"(?![a-z])")
