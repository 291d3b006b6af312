"""A note is reviewed as it is written. One that came another way, or while the model was away, waits in a queue."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ai_workspace.api.embedding import Vector
from ai_workspace.common.meaning.ranking import cosine
from workspace_memory.context import Context
from workspace_memory.model.event import Event
from workspace_memory.model.items import Item
from workspace_memory.model.summary import Summary
from workspace_memory.review import store, twins
from workspace_memory.review.judging import BARS, Hint, judge, words_can_tell
from workspace_memory.review.rivals import Rivals
from workspace_memory.store import derived
from workspace_memory.store.ledger import WRONG_CLOCK

# With the model, only this many of the nearest items, and the newest of those with no vector yet, are judged.
_NEAREST, _WITHOUT_A_VECTOR = 12, 150
_JUST_WRITTEN = 16


@dataclass(frozen=True)
class Findings:
    hints: list[Hint] = field(default_factory=list)
    twins: list[str] = field(default_factory=list)
    # Otherwise the note stays in the queue, until the model can judge it.
    is_final: bool = False
    starts_a_topic: bool = False


def review(context: Context, event: Event) -> Findings:
    written = derived.items_with_ids(context.connection, [slot.id for slot in event.slots()])
    return review_items(context, event, derived.topic_keyed(context.connection, event.topic), written)


def review_items(context: Context, event: Event, topic: Summary | None, written: Iterable[Item]) -> Findings:
    """For a caller that has the note's topic and items at hand."""
    claims = sorted((item for item in written if item.kind in BARS), key=lambda item: (item.kind, item.position))
    # What a wrong clock dated in the future would outdate everything, and no `keep` could come after it.
    if not topic or event.at > context.now + WRONG_CLOCK:
        claims = []
    rivals = Rivals(context.connection, topic.key if topic else event.topic, event)
    starts_a_topic = topic is not None and topic.is_listed and topic.first_name[0] == event.order
    embedder = context.meaning.embedder
    if claims and embedder.state == "on":
        hints, vectors, is_final = _by_meaning(context, rivals, claims, starts_a_topic=starts_a_topic)
    else:
        hints, vectors, is_final = _by_words(rivals, claims), [], not (claims and embedder.is_on)
    doubts = [(item, hint.claim) for hint in hints for item in hint.doubted]
    store.save(context.connection, event, claims, doubts, is_final=is_final)
    likely_twins = _twins(context, topic, vectors) if topic and starts_a_topic else []
    return Findings(hints, likely_twins, is_final, starts_a_topic)


def _by_words(rivals: Rivals, claims: Sequence[Item]) -> list[Hint]:
    compared = list(filter(words_can_tell, claims))
    return [judge(claim, earlier, {}) for claim, earlier in zip(compared, rivals.sharing_words(compared), strict=True)]


def _by_meaning(
    context: Context, rivals: Rivals, claims: Sequence[Item], *, starts_a_topic: bool
) -> tuple[list[Hint], list[Vector], bool]:
    """Also returns the claims' vectors, and whether no vector was missing."""
    kinds, lacking, is_partial = rivals.survey(claims)
    compared = [claim for claim in claims if starts_a_topic or not kinds.isdisjoint(BARS[claim.kind])]
    if not compared:
        return [], [], True
    # The background work has not reached what was written a moment ago.
    wanted = list(dict.fromkeys(item.text for item in (*compared, *lacking[:_JUST_WRITTEN])))
    vectors = context.meaning.of_texts(context.connection, wanted)
    is_crowded = is_partial or len(lacking) > _WITHOUT_A_VECTOR
    hints = [_judge(rivals, claim, lacking, vectors, is_crowded=is_crowded) for claim in compared]
    is_complete = all(item.text in vectors for item in (*compared, *lacking))
    return hints, [vectors[claim.text] for claim in claims if claim.text in vectors], is_complete


def _judge(
    rivals: Rivals, claim: Item, lacking: Sequence[Item], vectors: Mapping[str, Vector], *, is_crowded: bool
) -> Hint:
    if not (vector := vectors.get(claim.text)):
        return judge(claim, rivals.sharing_words([claim])[0], {})
    lacking = [item for item in lacking if item.kind in BARS[claim.kind]]
    scored = [(cosine(vector, vectors[item.text]), item) for item in lacking if item.text in vectors]
    scored += rivals.nearest(claim, vector, _NEAREST)
    nearest = sorted(scored, key=lambda pair: -pair[0])[:_NEAREST]
    unknown = [item for item in lacking if item.text not in vectors][:_WITHOUT_A_VECTOR]
    if is_crowded:
        # Its words reach the items that are too old to be compared by meaning.
        unknown += rivals.sharing_words([claim])[0]
    return judge(claim, [*(item for _, item in nearest), *unknown], {item.id: score for score, item in nearest})


def _twins(context: Context, topic: Summary, vectors: Sequence[Vector]) -> list[str]:
    if not (likely := twins.likely_twins(context, topic, vectors)):
        return []
    store.save_twins(context.connection, topic.key, likely)
    return store.twins_of(context.connection, [topic])[topic.key]
