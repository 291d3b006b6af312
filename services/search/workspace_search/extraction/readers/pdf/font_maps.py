"""Finds text whose font does not say, or says wrongly, which letters it draws."""

import re

import numpy as np
from rapidfuzz.fuzz import partial_ratio

from ...layout import Block, Paragraph, Table
from . import native
from .letters import Letters
from .native import Flags, Ints
from .objects import Objects

UNKNOWN = 0xFFFD
_SAMPLE_LETTERS = 300
_FEWEST_WORDS = 4
_ODD_SHARE = 0.35
_ALIKE = 70  # Out of 100.
_WORD = re.compile(r"(?<!\S)(?=\S*[A-Za-zÀ-ÿ])[!-~¡-ÿ]{4,20}(?!\S)")
_ODD_WORD = re.compile(
    r"[A-Za-z][\^`]|[\^`][A-Za-z]\w*[A-Z]|[A-Z][a-z][A-Z][a-z]?[A-Z]|[a-z][A-Z][a-z][A-Z]|[A-Z][\[\]\\][A-Z]"
    r"|[¡-ÿ]{4}|^\W*[b-df-hj-np-tv-xz]{4,}\W*$|^\W*[B-DF-HJ-NP-TV-XZ]{5,}\W*$|[b-df-hj-np-tv-xz]{6}|[qQ][b-df-hj-np-tv-z]"
)


def unknown_letters(letters: Letters) -> Flags:
    """Control codes and private ones. A private one that stands alone is a bullet or an icon."""
    codes = letters.codes
    private = (codes >= 0xE000) & (codes < 0xF900)
    unknown: Flags = (codes < 0x20) | ((codes >= 0x7F) & (codes < 0xA0)) | (codes >= UNKNOWN) & (codes <= 0xFFFF)
    if private.any():
        together = private[1:] & private[:-1] & ~letters.parted[:-1] & (codes[1:] != codes[:-1])
        unknown |= np.append(together, False) | np.append(False, together)
    return unknown


def doubtful_words(letters: Letters, objects: Objects) -> list[str]:
    """A sample of the text of each font that looks like no language. Only OCR can tell for sure."""
    owners, which = np.unique(letters.owners, return_inverse=True)
    fonts: Ints = native.each("FPDFTextObj_GetFont", objects.handles_at(owners), "h")
    doubted = []
    for font in sorted(set(fonts.tolist())):
        own = letters.take(np.flatnonzero((fonts == font)[which])[:_SAMPLE_LETTERS])
        text = own.text()
        has_no_map = (
            own.unmapped.mean() > 0.5 and len(set(text)) > _FEWEST_WORDS and not re.search("[a-z]{3}|[가-힣]{2}", text)
        )
        if has_no_map or is_senseless(text):
            doubted += text.split()
    return doubted


def is_senseless(text: str) -> bool:
    words = set(_WORD.findall(text[:_SAMPLE_LETTERS]))
    return len(words) >= _FEWEST_WORDS and sum(bool(_ODD_WORD.search(word)) for word in words) > _ODD_SHARE * len(words)


def is_confirmed(words: list[str], scanned: list[Block]) -> bool:
    """Whether OCR sees most of these words too, as it does in a list of codes."""
    texts = [block.text for block in scanned if isinstance(block, Paragraph)]
    texts += [cell for block in scanned if isinstance(block, Table) for row in block.rows for cell in row]
    seen = " ".join(texts)
    return sum(len(word) for word in words if partial_ratio(word, seen) >= _ALIKE) > len("".join(words)) / 2
