"""Which items a briefing cuts last, however old they are."""

import re

from workspace_memory.model.items import Item

_PROHIBITION = re.compile(
    r"\b(?:never|must not|mustn't|do not|don[’']t|forbidden|prohibited|not allowed|under no circumstances)\b"
    r"|\bmust always\b|^always\b"
    r"|절대|금지|반드시|지\s*(?:말\s*것|마세요|마라|말아|마(?![가-힣]))|(?:면|서는)\s*안\s*[되됨된돼됩]",
    re.IGNORECASE,
)
_GOAL = re.compile(r"\b(?:goals?|aim|objective|purpose|mission)\b|목표|목적", re.IGNORECASE)


def is_essential(item: Item) -> bool:
    """A prohibition, or what says what the topic is for."""
    if item.kind not in ("context", "decision", "failed_approach"):
        return False
    return bool(_PROHIBITION.search(item.text) or (item.kind == "context" and _GOAL.search(item.text)))
