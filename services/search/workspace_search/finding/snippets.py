"""Picks the part of a passage that shows why it was found."""

import re
from collections.abc import Mapping

from ai_workspace.common.text import analyse

_CHARACTERS = 320
# A line, a sentence, or as much of one as fits. A number is never cut, not even one with spaces in it.
_PIECE = re.compile(
    r"[^\n]{1,100}?(?:[.?!](?= )|[。？！]|$)|[^\n]{1,100}(?= )(?:(?<!\d)|(?! \d))|[^\n]{1,100}(?:[\d,.]| \d){0,40}",
    re.MULTILINE,
)


def snippet(text: str, weights: Mapping[str, float]) -> str:
    pieces = [(piece.start(), piece.end(), weights.keys() & analyse(piece[0])) for piece in _PIECE.finditer(text)]
    best, start, end = -1.0, 0, 0
    for first, (left, right, own_terms) in enumerate(pieces):
        if first and not own_terms:
            continue
        terms = set()
        for _, stop, more in pieces[first:]:
            if stop - left > _CHARACTERS:
                break
            terms |= more
            right = stop
        # Of equal windows, one that starts with a match leaves the most room for what follows it.
        score = sum(weights[term] for term in sorted(terms)) + (1e-6 if own_terms else 0)
        if score > best:
            best, start, end = score, left, right
    start = next((left for left, _, _ in pieces if end - left <= _CHARACTERS), start)
    before, after = "…" * bool(text[:start].strip()), "…" * bool(text[end:].strip())
    return before + re.sub(r"\s*\n\s*", "\n", text[start:end].strip()) + after
