"""How the text says what plain letters cannot. Every reader uses these, and docs/formats.md lists them."""

import re
from itertools import accumulate

from ai_workspace.sensitive import find_in_document

CELL_SEPARATOR = " | "
HIDDEN_ROW = "[hidden row]"
MERGED = "[merged with above]"

_LOWERED = "\u2060_"  # The invisible part tells it from the text's own, and is removed later.
_NEEDLESS_LOWERING = re.compile(rf"(?<!\d){_LOWERED}")
_BLENDED = re.compile(r"\[hidden: \u2060([^\u2060]*(?:\u2060_[^\u2060]*)*)\u2060\]")
_AMOUNT = re.compile(
    r"[\W_]*(?:[A-Z]{3} |금)?\W*\d[\d\W]*(?:[십백천만억조][\d\W]*)*(?:[A-Za-z]{1,3}|[가-힣]{1,2})?\W*",
)


def struck(text: str) -> str:
    """Pass the joined runs of a paragraph through `joined`."""
    return f"~~{text}~~" if text.strip() else text


def joined(text: str) -> str:
    """Makes one mark of neighbouring struck or blended runs, and leaves H2O as one word."""
    if "\u2060]" in text:
        text = _outside_secrets(text.replace("\u2060][hidden: \u2060", ""))
    text = text.replace("~~~~", "")
    return _NEEDLESS_LOWERING.sub("", text) if _LOWERED in text else text


def raised(text: str) -> str:
    """Superscript, set apart so that 10² or a footnote's mark does not become part of a number."""
    return f"^{text}" if text.lstrip(".,")[:1].isdigit() else text


def lowered(text: str) -> str:
    return f"{_LOWERED}{text}" if text[:1].isdigit() else text


def hidden(text: str) -> str:
    return f"[hidden: {text}]" if text.strip() else text


def blended(text: str) -> str:
    """Text in the colour of its background. Pass the joined runs of a paragraph through `joined`."""
    return hidden(f"\u2060{text}\u2060") if text.strip() else text


def unread(why: str) -> str:
    return f"[not read: {why}]"


def uncalculated(formula: str = "") -> str:
    return f"[not calculated: ={formula}]" if formula else "[not calculated]"


def is_amount(cell: str) -> bool:
    """A number, with any sign, currency or unit."""
    return len(cell) < 40 and bool(_AMOUNT.fullmatch(cell))


def _outside_secrets(text: str) -> str:
    """People white out half of a resident number. A mark inside it would keep it from being masked."""
    pieces = _BLENDED.split(text)
    inside = {at for found in find_in_document("".join(pieces)) for at in range(found.start + 1, found.end)}
    ends = list(accumulate(map(len, pieces)))
    for index in range(1, len(pieces), 2):
        if inside.isdisjoint(ends[index - 1 : index + 1]):
            pieces[index] = hidden(pieces[index])
    return "".join(pieces)
