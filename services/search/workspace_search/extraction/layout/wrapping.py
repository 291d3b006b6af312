"""Mends the words that a line's end has broken."""

import re
from itertools import pairwise

from .model import Phrase

LIST_MARK = re.compile(
    r"[^\w\s]|[oㅇ]|\(?(?:\d{1,2}(?:\.\d{1,2})*|[A-Za-z]|[ivx]{2,4}|[가나다라마바사아자차카타파하])[.)]|[①-⑳]"
)
_NEW_ITEM = re.compile(r"[가나다라마바사아자차카타파하][.)] |제 ?\d+ ?[조항장절]|[가-힣 ]{1,10}:|[후및등때] ")
# Korean is broken between any two syllables, and the space at a line's end is seldom drawn. These tell which it was.
_WORD_END = re.compile(
    r"(?:[가-힣)\d](?:[은는을를의에와과며]|에서|에게|으로|부터|까지|[하되이]고|하여|[하되]면|[한된있없니]다)"
    r"|\w\w[이가로]|\d원|(?:^| )(?:및|등|수|그|또는))$"
)
_ENDING = re.compile(
    r"(?:[은는을를의에와과며가로다고서]|에서|에게|으로|부터|까지|니다|[하한된되][다고여며는])(?![가-힣])"
)


def mended(upper: Phrase, lower: Phrase, *, full: bool) -> str | None:
    """The upper line as it stands before the rest of its last word, or None if that word is whole.

    `full` says that the line has no room for another letter.
    """
    last, first = upper.text[-1], lower.text[0]
    if last in "-\xad‐" and upper.text[-2:-1].isalnum() and first.isalnum():
        # Within a word the hyphen goes. In a code such as QT-A it stays.
        return upper.text[:-1] if upper.text[-2].islower() and first.islower() else upper.text
    if not full or upper.spaced:
        return None
    if "가" <= last <= "힣" and "가" <= first <= "힣" and not _NEW_ITEM.match(lower.text):
        return upper.text if _ENDING.match(lower.text) or not _WORD_END.search(upper.text[-6:]) else None
    if "\u3040" <= last <= "\u9fff" and "\u3040" <= first <= "\u9fff":
        return upper.text
    return None


def cell_text(phrases: list[Phrase], room: float = float("inf")) -> str:
    """The lines of one cell as one. `room` is the width that the cell gives them, if that is known."""
    if all(len(phrase.text) == 1 and "가" <= phrase.text <= "힣" for phrase in phrases):
        return "".join(phrase.text for phrase in phrases)  # A label that runs down a narrow cell.
    parts = []
    for upper, lower in pairwise(phrases):
        if re.search(r"\d,$", upper.text) and re.match(r"\d{3}\b", lower.text) and upper.is_value:
            parts.append(upper.text)
        else:
            parts.append(mended(upper, lower, full=upper.width + 1.2 * upper.size > room) or f"{upper.text} ")
    return "".join([*parts, *(phrase.text for phrase in phrases[-1:])])
