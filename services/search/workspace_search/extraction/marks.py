"""How the text says what plain letters cannot. Every reader uses these, and docs/formats.md lists them."""

import re

CELL_SEPARATOR = " | "
HIDDEN_ROW = "[hidden row]"
MERGED = "[merged with above]"

_LOWERED = "\u2060_"  # The invisible part tells it from the text's own, and is removed later.
_NEEDLESS_LOWERING = re.compile(rf"(?<!\d){_LOWERED}")
_AMOUNT = re.compile(
    r"[\W_]*(?:[A-Z]{3} |금)?\W*\d[\d\W]*(?:[십백천만억조][\d\W]*)*(?:[A-Za-z]{1,3}|[가-힣]{1,2})?\W*",
)


def struck(text: str) -> str:
    """Pass the joined runs of a paragraph through `joined`."""
    return f"~~{text}~~" if text.strip() else text


def joined(text: str) -> str:
    """Makes one mark of neighbouring struck runs, and leaves H2O as one word."""
    text = text.replace("~~~~", "")
    return _NEEDLESS_LOWERING.sub("", text) if _LOWERED in text else text


def raised(text: str) -> str:
    """Superscript, set apart so that 10² or a footnote's mark does not become part of a number."""
    return f"^{text}" if text.lstrip(".,")[:1].isdigit() else text


def lowered(text: str) -> str:
    return f"{_LOWERED}{text}" if text[:1].isdigit() else text


def hidden(text: str) -> str:
    return f"[hidden: {text}]" if text.strip() else text


def unread(why: str) -> str:
    return f"[not read: {why}]"


def uncalculated(formula: str = "") -> str:
    return f"[not calculated: ={formula}]" if formula else "[not calculated]"


def is_amount(cell: str) -> bool:
    """A number, with any sign, currency or unit."""
    return len(cell) < 40 and bool(_AMOUNT.fullmatch(cell))
