"""How likely a new note is to have outdated an earlier item. No I/O.

The model tells what two texts are about, and not whether one reverses the other. So the wording of the note and the
kinds of the two count too, and the result is only ever a question for an agent or the owner.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ai_workspace.common.meaning.ranking import is_korean
from workspace_memory.model.items import Item
from workspace_memory.model.kinds import CLOSED_BY, KINDS
from workspace_memory.similarity import have_other_marks, shared_words

# For each kind of note, the kinds that it can outdate, and the likeness from which such an item is marked.
BARS: dict[str, dict[str, float]] = {
    "decision": {"decision": 0.8, "rule": 0.84, "todo": 0.89, "context": 0.91},
    "rule": {"rule": 0.85, "decision": 0.86},
    "status": {"todo": 0.84, "next": 0.84, "decision": 0.92},
    "context": {"context": 0.9, "decision": 0.91},
    "failed_approach": {"decision": 0.87, "todo": 0.89},
    "todo": {"todo": 0.97},
    "preference": {"preference": 0.85},
    # The writer said that it closes something, so the nearest item is worth a question unless it is far off.
    "done_unlisted": dict.fromkeys(CLOSED_BY["done"], 0.76),
    "replaces_unlisted": dict.fromkeys(("decision", "rule", "context", "failed_approach", "link"), 0.76),
}
# A second item is marked too when it is this near to the best. A receipt names more, and some under their bar.
_MARKS, _MARK_SPREAD = 2, 0.02
_HINTS, _HINT_SPREAD, _HINT_MARGIN = 3, 0.08, 0.02
# What is added to a cosine: for a translation, for sharing every word, and for what the note itself says.
_OTHER_LANGUAGE, _ALL_WORDS_SHARED = 0.015, 0.06
_SAYS_SO, _SAYS_NOT_YET = 0.03, -0.06
# Without the model: the share of words that stands for the lowest bar, and how much a share counts.
_ENOUGH_WORDS, _ENOUGH_WORDS_FOR_A_REPORT, _WORDS_ALONE = 0.6, 0.5, 0.25
_HIGHEST_BAR_FOR_WORDS = 0.85

_CHANGES = re.compile(
    r"\b(?:switch|mov(?:e|ed|ing)|instead|no longer|drop|replac|revert|chang|now\b|after all|cancel|scrap|abandon"
    r"|postpon|push(?:ed)? (?:back|to)|not\b|won't|rais|lower|reduc|extend|back to|rather than|stop|remov|migrat)"
    r"|변경|바꾸|바꿈|바꿔|바꿨|대신|전환|취소|철회|폐기|말고|않|중단|연기|미루|미룸|미뤘|교체|포기|이전|인상|인하|줄이|줄임|늘리|늘림|조정|빼|뺌|옮",
    re.IGNORECASE,
)
_FINISHES = re.compile(
    r"\b(?:done|finished|completed?|merged|shipped|sent|live|paid|written|built|made|set up|in place|[a-z]{3,}ed)\b"
    r"|완료|끝|마침|마쳤|했|됐|됨|함\b|냄\b|냈|받음|받았|마무리",
    re.IGNORECASE,
)
_IS_PENDING = re.compile(
    r"\b(?:not yet|still|waiting|in progress|working on|started|blocked|pending|about to)\b"
    r"|^[a-z]+ing\b(?! (?:is|was|has|added|done))"
    r"|아직|중\b|중임|중이|예정|대기|시작|절반",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Hint:
    """`items` are what the writer is asked about, the likeliest first. `doubted` are those that readers see marked."""

    claim: Item
    items: list[Item]
    doubted: list[Item]


def judge(claim: Item, earlier: Sequence[Item], cosines: Mapping[str, float]) -> Hint:
    """`cosines` are by item id, for those that have a vector. `earlier` may hold items that were closed since."""
    rivals = (item for item in earlier if item.kind in BARS[claim.kind] and not _is_no_rival(claim, item))
    # A next step that repeats a TODO is the same candidate, and the TODO stands for both.
    distinct = {item.wording: item for item in sorted(rivals, key=lambda item: (item.kind != "next", item.recency))}
    said = _wording(claim)
    scores = {item.id: _over_the_bar(claim, item, cosines.get(item.id)) + said for item in distinct.values()}
    ranked = sorted(distinct.values(), key=lambda item: (scores[item.id], item.recency), reverse=True)
    if not ranked:
        return Hint(claim, [], [])
    best = scores[ranked[0].id]

    def within(spread: float, margin: float) -> list[Item]:
        near = (item for item in ranked if item.state == "current" and scores[item.id] >= best - spread)
        return [item for item in near if scores[item.id] >= (-margin if item.id in cosines else 0)]

    # When the likeliest item is one that was closed since, the note is accounted for.
    doubted = within(_MARK_SPREAD, 0)[:_MARKS] if ranked[0].state == "current" else []
    return Hint(claim, within(_HINT_SPREAD, _HINT_MARGIN)[:_HINTS], doubted)


def words_can_tell(claim: Item) -> bool:
    """Whether, without the model, any item at all could be marked for it."""
    return _likeness_by_words(claim, 1) + _wording(claim) >= min(BARS[claim.kind].values())


def _is_no_rival(claim: Item, item: Item) -> bool:
    """The same words are shown once anyway, and "Build screen 2" is another task than "Build screen 1"."""
    is_another_task = claim.kind == "todo" and have_other_marks(claim.text, item.text)
    return claim.kind == item.kind and (claim.wording == item.wording or is_another_task)


def _over_the_bar(claim: Item, item: Item, cosine: float | None) -> float:
    shared = shared_words(claim.text, item.text)
    if cosine is None:
        likeness = _likeness_by_words(claim, shared)
    else:
        is_translated = is_korean(claim.text) != is_korean(item.text)
        likeness = cosine + _ALL_WORDS_SHARED * shared + _OTHER_LANGUAGE * is_translated
    return likeness - BARS[claim.kind][item.kind]


def _likeness_by_words(claim: Item, shared: float) -> float:
    enough = _ENOUGH_WORDS_FOR_A_REPORT if KINDS[claim.kind].life == "report" else _ENOUGH_WORDS
    # TODOs that share their words are seldom one task, so no share of words reaches that bar.
    return min(*BARS[claim.kind].values(), _HIGHEST_BAR_FOR_WORDS) + _WORDS_ALONE * (shared - enough)


def _wording(claim: Item) -> float:
    if claim.kind == "status":
        return _SAYS_NOT_YET if _IS_PENDING.search(claim.text) else _SAYS_SO * bool(_FINISHES.search(claim.text))
    return _SAYS_SO * (claim.kind in ("decision", "rule", "context") and bool(_CHANGES.search(claim.text)))
