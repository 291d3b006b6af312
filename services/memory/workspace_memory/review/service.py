"""A note is reviewed as it is written. One that came another way, or while the model was away, waits in a queue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ai_workspace.api.embedding import Vector
from ai_workspace.common.meaning.ranking import cosine
from ai_workspace.common.meaning.store import digest_of
from workspace_memory.context import Context
from workspace_memory.meaning.store import ITEMS, lacking_vectors
from workspace_memory.model.bodies import Note
from workspace_memory.model.event import Event
from workspace_memory.model.items import Item
from workspace_memory.model.summary import Summary
from workspace_memory.review import store, twins
from workspace_memory.review.judging import BARS, Hint, judge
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
    connection = context.connection
    written = derived.items_with_ids(connection, [slot.id for slot in event.slots()])
    claims = sorted((item for item in written if item.kind in BARS), key=lambda item: (item.kind, item.position))
    topic = derived.topic_keyed(connection, event.topic)
    # What a wrong clock dated in the future would outdate everything, and no `keep` could come after it.
    if not topic or event.at > context.now + WRONG_CLOCK:
        claims = []
    earlier = _earlier(context, event, claims)
    starts_a_topic = topic is not None and topic.is_listed and topic.first_name[0] == event.order
    compared = [each for each in claims if starts_a_topic or any(item.kind in BARS[each.kind] for item in earlier)]
    vectors, is_complete = _vectors(context, compared, earlier)
    hints = [_judge(context, claim, earlier, vectors) for claim in compared]
    doubts = [(item, hint.claim) for hint in hints for item in hint.doubted]
    is_final = is_complete or not context.meaning.embedder.is_on
    store.save(connection, event, claims, doubts, is_final=is_final)
    own = [vectors[claim.text] for claim in claims if claim.text in vectors]
    return Findings(hints, _twins(context, topic, own) if topic and starts_a_topic else [], is_final, starts_a_topic)


def _earlier(context: Context, event: Event, claims: Sequence[Item]) -> list[Item]:
    if not claims:
        return []
    topic, kinds = claims[0].topic, {kind for claim in claims for kind in BARS[claim.kind]}
    earlier = store.open_before(context.connection, topic, kinds, event)
    if "next" in kinds and isinstance(event.body, Note) and "next" not in event.lists:
        latest = derived.latest_of_branch(context.connection, topic, event.body.branch or "")
        earlier += [item for item in latest if item.kind == "next" and item.at < event.at and item.text]
    kept = event.body.keep if isinstance(event.body, Note) else ()
    return [item for item in earlier if item.text and item.id not in kept]


def _vectors(context: Context, claims: Sequence[Item], earlier: Sequence[Item]) -> tuple[dict[str, Vector], bool]:
    """Of the claims, and of the items that the background work has not reached. Also says whether none is missing."""
    if not claims or context.meaning.embedder.state != "on":
        return {}, not claims
    lacking = lacking_vectors(context.connection, {item.text for item in earlier})
    newest = [
        item.text for item in sorted(earlier, key=lambda item: item.recency, reverse=True) if item.text in lacking
    ]
    wanted = list(dict.fromkeys([*(claim.text for claim in claims), *newest[:_JUST_WRITTEN]]))
    vectors = context.meaning.of_texts(context.connection, wanted)
    return vectors, vectors.keys() >= {*wanted, *lacking}


def _judge(context: Context, claim: Item, earlier: Sequence[Item], vectors: Mapping[str, Vector]) -> Hint:
    rivals = [item for item in earlier if item.kind in BARS[claim.kind]]
    cosines: dict[str, float] = {}
    if rivals and (vector := vectors.get(claim.text)):
        digests = {item.id: digest_of(item.text) for item in rivals}
        stored = ITEMS.cosines(context.connection, vector, digests.values())
        cosines = {item.id: cosine(vector, vectors[item.text]) for item in rivals if item.text in vectors}
        cosines |= {id: stored[digest] for id, digest in digests.items() if digest in stored}
    nearest = sorted((item for item in rivals if item.id in cosines), key=lambda item: -cosines[item.id])
    unknown = [item for item in rivals if item.id not in cosines]
    return judge(claim, [*nearest[:_NEAREST], *unknown[:_WITHOUT_A_VECTOR]], cosines)


def _twins(context: Context, topic: Summary, vectors: Sequence[Vector]) -> list[str]:
    if not (likely := twins.likely_twins(context, topic, vectors)):
        return []
    store.save_twins(context.connection, topic.key, likely)
    return store.twins_of(context.connection, [topic])[topic.key]
