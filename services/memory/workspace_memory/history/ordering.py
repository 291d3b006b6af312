"""Puts the messages that words found and those that meaning found into one order. No I/O."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from ai_workspace.common.meaning.ranking import Match, closeness, is_korean, is_short, related

# Short texts come closer to anything than passages do.
SEARCH_MARGIN, RECALL_MARGIN = 0.015, 0.03
# When a message has this much of the query's weight, words order a chat better than meaning does.
_GOOD_SHARE = 0.3
FIRST_PAGE, _FEW = 10, 3
_EQUAL_SHARE, _EQUAL_COSINE = 0.1, 0.02


class Place(NamedTuple):
    chat: int
    position: int


class Found(NamedTuple):
    place: Place
    at: datetime
    # Its `words` are the share of the query's weight that the message itself has.
    match: Match
    by_meaning: bool = False


def close_enough(nearest: Sequence[Found], query: str, messages: int, margin: float) -> list[Found]:
    """In its own language, a word or two is near to anything of its kind, as apple is to lemon."""
    fitting: Mapping[Found, Match] = {
        each: each.match for each in nearest if not is_short(query) or each.match.korean != is_korean(query)
    }
    return related(fitting, query, messages, margin=margin)


def joined(by_words: Sequence[Found], by_meaning: Sequence[Found], query: str) -> list[Found]:
    """A few that are closer than any on the first page move up: to the top if the words matched poorly."""
    page = by_words[:FIRST_PAGE]
    # One that has no vector yet may be the closest of all.
    bar = max((1 if each.match.cosine is None else closeness(each.match, query) for each in page), default=0)
    closer = [each for each in by_meaning if closeness(each.match, query) > bar]
    kept = 0
    if any(each.match.words >= _GOOD_SHARE for each in page):
        kept, closer = _FEW, [each for each in closer if each.match.korean != is_korean(query)]
    with_words = {each.place: each for each in by_words}
    ordered = (*by_words[:kept], *closer[:_FEW], *by_words[kept:], *by_meaning)
    return list({each.place: with_words.get(each.place, each) for each in ordered}.values())


def later_first(found: Sequence[Found]) -> list[Found]:
    """Of messages on the first page that match about equally, the later may be the correction of the earlier."""
    waiting, ordered = list(found[:FIRST_PAGE]), []
    while waiting:
        latest = max((each for each in waiting if _is_as_good(each, waiting[0])), key=lambda each: each.at)
        waiting.remove(latest)
        ordered.append(latest)
    return [*ordered, *found[FIRST_PAGE:]]


def _is_as_good(other: Found, best: Found) -> bool:
    if other is best:
        return True
    if best.match.words:
        return other.match.words >= best.match.words * (1 - _EQUAL_SHARE)
    # One that has no word and was not found by meaning is only there as the neighbour of another.
    return best.by_meaning and (other.match.cosine or 0) >= (best.match.cosine or 0) - _EQUAL_COSINE
