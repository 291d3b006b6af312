"""What a rule is, and what it reports."""

import re
from collections.abc import Callable
from dataclasses import dataclass

CREDENTIAL = "credential"
EMAIL = "e-mail address"
PHONE = "phone number"
RESIDENT = "resident number"
SOCIAL_SECURITY = "social-security number"
CARD = "card number"
PATH = "private path"

MASK = re.compile(rf"\[masked (?:{'|'.join((CREDENTIAL, EMAIL, PHONE, RESIDENT, SOCIAL_SECURITY, CARD, PATH))})\]")

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Finding:
    """Where a sensitive value stands, as `text[start:end]`. It never holds the value, so it is safe to log."""

    kind: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Rule:
    """A check that runs only where one of its literal triggers starts.

    The whole scan is linear because `check(text, position)` reads a bounded stretch of text, or else a run that it
    reports or that no other trigger of the rule can start in.
    """

    kind: str
    triggers: tuple[str, ...]
    check: Callable[[str, int], Span | None]


def spellings(*words: str) -> tuple[str, ...]:
    """The words in the cases people write them, which is cheaper than lowering a whole document."""
    return tuple(sorted({form for word in words for form in (word, word.lower(), word.upper(), word.capitalize())}))


def pattern_rule(kind: str, triggers: tuple[str, ...], pattern: str, accept: Callable[[str], object] = bool) -> Rule:
    """A rule that reports the group `value` of a pattern matched at the trigger."""
    compiled = re.compile(pattern, re.ASCII)

    def check(text: str, position: int) -> Span | None:
        match = compiled.match(text, position)
        return match.span("value") if match and accept(match["value"]) else None

    return Rule(kind, triggers, check)


def before(text: str, position: int, length: int) -> str:
    return text[max(0, position - length) : position]


def mask_of(kind: str) -> str:
    return f"[masked {kind}]"
