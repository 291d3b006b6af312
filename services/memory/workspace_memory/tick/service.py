from datetime import timedelta

from workspace_memory.context import Context, Memory
from workspace_memory.model.bodies import Staging
from workspace_memory.model.event import Event, digest_of
from workspace_memory.store import derived as state
from workspace_memory.store import events, ledger
from workspace_memory.store.locks import Scope
from workspace_memory.tick import store
from workspace_memory.tick.promotion import promoted

IDLE_FOR_ARCHIVE = timedelta(days=90)


def is_due(context: Context) -> bool:
    return bool(_idle_topics(context) or store.unjudged_topics(context.connection))


def tick(memory: Memory) -> dict[str, int]:
    """Works a topic at a time, so that it holds no lock for long."""
    with memory.reading() as context:
        idle = _idle_topics(context)
    counts = {"archived": 0, "promoted": 0}
    for key in idle:
        with memory.writing(Scope([key])) as context:
            counts["archived"] += _archive(context, key)
    with memory.pool.connection() as connection:
        last = events.settled_change(connection)
        keys = store.unjudged_topics(connection)
    for key in keys:
        # Most unrefined events stay so. Finding that out needs no turn among the writers.
        with memory.reading() as context:
            ids = to_promote(context, key)
        if ids:
            with memory.writing(Scope([key])) as context:
                counts["promoted"] += events.mark_refined(context.connection, ids)
    with memory.apart() as context:
        store.mark_judged(context.connection, last)
    memory.review_wanted.set()
    return counts


def _idle_topics(context: Context) -> list[str]:
    statement = "SELECT key FROM topics WHERE stage <> 'archive' AND updated < %s"
    return [row["key"] for row in context.connection.execute(statement, [context.now - IDLE_FOR_ARCHIVE])]


def _archive(context: Context, key: str) -> bool:
    topic = state.topic_keyed(context.connection, key)
    if not topic or not topic.latest or topic.stage == "archive" or context.now - topic.latest < IDLE_FOR_ARCHIVE:
        return False
    # Dated and named by when the topic fell idle, so that two servers write the very same event.
    at = topic.latest + IDLE_FOR_ARCHIVE
    id = digest_of(["idle", topic.key, at.timestamp()])[:24]
    ledger.append(context.connection, Event.create(Staging(stage="archive"), at, topic.key, "tick", id=id))
    return True


def to_promote(context: Context, key: str) -> set[str]:
    connection = context.connection
    topic = state.topic_keyed(connection, key)
    if topic is None or not (waiting := store.promotable(connection, topic.key)):
        return set()
    # It matters to no note, and can take a walk through the topic's events.
    is_refined = any(event.type != "note" for event in waiting) and events.has_refined(connection, topic.key)
    refined_items = state.refined_items(connection, [id for event in waiting for id in event.targets])
    return promoted(topic, waiting, is_refined=is_refined, refined_items=refined_items)
