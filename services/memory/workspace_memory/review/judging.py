"""How likely a new note is to have outdated an earlier item. No I/O.

The model tells what two texts are about, and not whether one reverses the other. So the wording of the note and the
kinds of the two count too, and the result is only ever a question for an agent or the owner.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ai_workspace.common.meaning.ranking import is_korean
from workspace_memory.model.items import Item
from workspace_memory.model.kinds import CLOSED_BY
from workspace_memory.similarity import shared_words

# For each kind of note, the kinds that it can outdate, and the likeness from which such an item is marked.
BARS: dict[str, dict[str, float]] = {
    "decision": {"decision": 0.83, "rule": 0.86, "todo": 0.89, "context": 0.92},
    "rule": {"rule": 0.86, "decision": 0.88},
    "status": {"todo": 0.86, "next": 0.86, "decision": 0.92},
    "context": {"context": 0.91, "decision": 0.92},
    "failed_approach": {"decision": 0.88, "todo": 0.9},
    "todo": {"todo": 0.96},
    "preference": {"preference": 0.86},
    # The writer said that it closes something, so the nearest item is worth a question unless it is far off.
    "done_unlisted": dict.fromkeys(CLOSED_BY["done"], 0.79),
    "replaces_unlisted": dict.fromkeys(("decision", "rule", "context", "failed_approach", "link"), 0.79),
}
_HINTS = 3
# A receipt also names items this far under their bar, if they are this near to the best.
_HINT_MARGIN, _HINT_SPREAD = 0.05, 0.07
_OTHER_LANGUAGE = 0.03
_ALL_WORDS_SHARED = 0.08
_SAYS_SO = 0.03
_SAYS_NOT_YET = 0.06
# Without the model, this is the likeness of texts with no word in common, and what all their words add.
_UNRELATED, _WORDS_ALONE = 0.7, 0.25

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
    r"\b(?:not yet|still|waiting|in progress|working on|started|blocked|half|pending|about to)\b"
    r"|아직|중\b|중임|중이|예정|대기|시작|절반",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Hint:
    """`items` are what the writer is asked about, the likeliest first. `doubted` is the one that readers see marked."""

    claim: Item
    items: list[Item]
    doubted: Item | None


def judge(claim: Item, earlier: Sequence[Item], cosines: Mapping[str, float]) -> Hint:
    """`cosines` are by item id, for those that have a vector. `earlier` may hold items that were closed since."""
    bars, wording = BARS[claim.kind], _wording(claim)
    rivals = [item for item in earlier if item.kind in bars and not _is_restated(claim, item)]
    scores = {item.id: _likeness(claim, item, cosines.get(item.id)) + wording - bars[item.kind] for item in rivals}
    ranked = sorted(rivals, key=lambda item: (scores[item.id], item.kind != "next", item.recency), reverse=True)
    if not ranked:
        return Hint(claim, [], None)
    best, floor = ranked[0], max(-_HINT_MARGIN, scores[ranked[0].id] - _HINT_SPREAD)
    # When the likeliest item is one that was closed since, the note is accounted for.
    is_doubted = scores[best.id] >= 0 and best.state == "current"
    asked = {item.wording: item for item in reversed(ranked) if scores[item.id] >= floor and item.state == "current"}
    items = [
        item for item in ranked if asked.get(item.wording) is item and (item.id in cosines or scores[item.id] >= 0)
    ]
    return Hint(claim, items[:_HINTS], best if is_doubted else None)


def _is_restated(claim: Item, item: Item) -> bool:
    return claim.wording == item.wording and claim.kind == item.kind


def _likeness(claim: Item, item: Item, cosine: float | None) -> float:
    shared = shared_words(claim.text, item.text)
    if cosine is None:
        return _UNRELATED + _WORDS_ALONE * shared
    return cosine + _ALL_WORDS_SHARED * shared + _OTHER_LANGUAGE * (is_korean(claim.text) != is_korean(item.text))


def _wording(claim: Item) -> float:
    if claim.kind == "status":
        return -_SAYS_NOT_YET if _IS_PENDING.search(claim.text) else _SAYS_SO * bool(_FINISHES.search(claim.text))
    return _SAYS_SO * (claim.kind in ("decision", "rule", "context") and bool(_CHANGES.search(claim.text)))
