"""Shows where the words of a query stand in a text. It gives pieces and never markup, so templates escape them."""

import re
import unicodedata
from typing import NamedTuple

_MAX_WORDS = 20
_FILLERS = re.compile("a|an|and|are|at|by|did|do|for|how|in|is|it|of|on|or|the|to|was|we|what|why|with", re.IGNORECASE)


class Piece(NamedTuple):
    text: str
    is_match: bool


def highlight(text: str, query: str) -> list[Piece]:
    words = re.findall(r"\w+(?:[,.]\d+)*", unicodedata.normalize("NFC", query))[:_MAX_WORDS]
    words = [word for word in words if not _FILLERS.fullmatch(word)] or words
    patterns = [_pattern(word) for word in sorted(set(words), key=len, reverse=True)]
    if not patterns:
        return [Piece(text, is_match=False)]
    parts = re.split(f"({'|'.join(patterns)})", text, flags=re.IGNORECASE)
    return [Piece(part, is_match=bool(position % 2)) for position, part in enumerate(parts) if part]


def _pattern(word: str) -> str:
    if not word.isascii():
        # The last syllable of a longer Korean word is often a particle, which the text need not share.
        return re.escape(word) + "?" * (len(word) > 2 and "가" <= word[-1] <= "힣")
    if word.replace(",", "").isdigit():
        return r"(?<!\d)" + ",?".join(word.replace(",", "")) + r"(?!\d)"
    return r"(?<![a-z])" + re.escape(word) + (r"[a-z]*" if len(word) > 3 else r"(?![a-z])")
