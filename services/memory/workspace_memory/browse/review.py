"""What only a person or an agent can decide: whether an item still holds, and whether two topics are one."""

from ai_workspace.api.browse import Doubt, PageRequest, Review, Twin, Twins
from workspace_memory.browse import store
from workspace_memory.browse.paging import page_of, past
from workspace_memory.browse.view import in_full
from workspace_memory.context import Context
from workspace_memory.model.items import Item
from workspace_memory.model.summary import Summary
from workspace_memory.review.store import later_notes, twins_of
from workspace_memory.store import derived

_MAX_DOUBTS = 2000
# What tells most about a topic comes first.
_SAMPLE_KINDS, _SAMPLES = ("context", "rule", "decision", "todo"), 2


def review(context: Context, request: PageRequest) -> Review:
    """Of every topic that is not archived. Twins come first, since a merge can raise new doubts."""
    pairs, doubts = _pairs(context, None), _doubts(context)
    twins, _ = page_of(request, pairs)
    start = max(request.offset - len(pairs), 0)
    page = doubts[start : start + request.limit - len(twins)]
    shown = {each.id: each for each in in_full(context, [item for doubt in page for item in doubt])}
    return Review(
        twins=[(_twin(context, first), _twin(context, second)) for first, second in twins],
        doubts=[Doubt(item=shown[item.id], later=shown[later.id]) for item, later in page],
        total=len(pairs) + len(doubts),
        omitted=past(request, len(pairs) + len(doubts)),
    )


def count(context: Context) -> int:
    return len(_pairs(context, None)) + len(_doubts(context))


def twins_in(context: Context, topic: Summary) -> list[Twins]:
    return [(_twin(context, first), _twin(context, second)) for first, second in _pairs(context, topic)]


def _doubts(context: Context) -> list[tuple[Item, Item]]:
    """The newest doubt first."""
    items = store.doubted_items(context.connection, _MAX_DOUBTS)
    later = later_notes(context.connection, items, None)
    return [(item, later[item.id]) for item in items if item.id in later]


def _pairs(context: Context, only: Summary | None) -> list[tuple[Summary, Summary]]:
    """Each pair once, with the older topic first. The newest pair leads."""
    connection = context.connection
    asked = [only] if only else derived.topics_with_keys(connection, store.topics_with_twins(connection)).values()
    twins = twins_of(connection, [topic for topic in asked if topic.has_text])
    keys = {frozenset((key, other)) for key, others in twins.items() for other in others}
    topics = derived.topics_with_keys(connection, {key for pair in keys for key in pair})
    pairs = [sorted((topics[key] for key in pair), key=lambda topic: topic.first_name) for pair in keys]
    pairs.sort(key=lambda pair: (pair[1].first_name, pair[0].first_name), reverse=True)
    return [(older, newer) for older, newer in pairs]


def _twin(context: Context, topic: Summary) -> Twin:
    samples = derived.listed_items(context.connection, topic.key, _SAMPLE_KINDS, _SAMPLES)
    return Twin(
        topic=topic.key,
        name=topic.name,
        updated=context.time(topic.updated or context.now),
        writers=sorted(topic.writers, key=topic.writers.__getitem__, reverse=True),
        samples=[item.text for item in samples[:_SAMPLES]],
    )
