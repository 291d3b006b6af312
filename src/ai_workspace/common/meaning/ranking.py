"""Comparing vectors. No I/O."""

import re
from operator import mul

from ai_workspace.api.embedding import Vector

_HANGUL, _LATIN = re.compile("[가-힣]"), re.compile("[A-Za-z]")


def cosine(first: Vector, second: Vector) -> float:
    return float(sum(map(mul, first, second)))


def is_korean(text: str) -> bool:
    """Korean writing is full of English names, so a little Hangul is enough."""
    syllables = len(_HANGUL.findall(text))
    return syllables > 0 and 10 * syllables >= len(_LATIN.findall(text))
