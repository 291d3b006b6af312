"""Compares the derived tables with a fresh fold, a topic at a time, so that only writes to that topic wait."""

from collections import defaultdict
from collections.abc import Collection

from psycopg import Rollback

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.publication import event_path
from ai_workspace.common.server.database import Connection, one
from workspace_memory.context import Memory
from workspace_memory.model.event import Event
from workspace_memory.model.fold import fold_names
from workspace_memory.publication import event_file
from workspace_memory.store import events as ledger
from workspace_memory.store import projection
from workspace_memory.store.locks import Scope

_BATCH = 2000
_HASHED_KEYS = "(SELECT hashtextextended(key, 0) FROM unnest(%(keys)s::text[]) key)"
# The ledger is in it because a fold also blanks whatever a tombstone names.
_FINGERPRINT = f"""
    SELECT count(*) AS rows, sum(hashtextextended(row, 0)) AS sum FROM (
        SELECT t::text FROM topics t WHERE key = ANY(%(keys)s)
        UNION ALL SELECT n::text FROM names n WHERE key = ANY(%(keys)s)
        UNION ALL SELECT s::text FROM spellings s WHERE topic = ANY(%(keys)s)
        UNION ALL SELECT i::text FROM items i WHERE topic = ANY(%(keys)s)
        UNION ALL SELECT h::text FROM handoffs h WHERE topic = ANY(%(keys)s)
        UNION ALL SELECT p::text FROM postings p WHERE topic IN {_HASHED_KEYS}
        UNION ALL SELECT body::text FROM events WHERE topic = ANY(%(keys)s)) AS derived (row)"""
_DELETE_STRAYS = """
    WITH known AS (SELECT topic AS key FROM events UNION SELECT body ->> 'into' FROM events WHERE body ? 'into'),
         t AS (DELETE FROM topics WHERE key NOT IN (SELECT key FROM known) RETURNING 1),
         n AS (DELETE FROM names WHERE key NOT IN (SELECT key FROM known) RETURNING 1),
         i AS (DELETE FROM items WHERE topic NOT IN (SELECT key FROM known) RETURNING 1),
         h AS (DELETE FROM handoffs WHERE topic NOT IN (SELECT key FROM known) RETURNING 1),
         p AS (DELETE FROM postings WHERE topic NOT IN (SELECT hashtextextended(key, 0) FROM known) RETURNING 1)
    SELECT count(*) FROM (TABLE t UNION ALL TABLE n UNION ALL TABLE i UNION ALL TABLE h UNION ALL TABLE p) AS gone"""
_DELETE_MISFILED = """
    WITH own AS (SELECT id FROM events WHERE topic = ANY(%(keys)s)),
         i AS (DELETE FROM items WHERE event IN (TABLE own) AND topic <> ALL(%(keys)s))
    DELETE FROM handoffs WHERE id IN (TABLE own) AND topic <> ALL(%(keys)s)"""


def repair_derived(memory: Memory) -> dict[str, int]:
    with memory.apart() as context:
        strays = one(context.connection.execute(_DELETE_STRAYS))["count"]
        written = [row["topic"] for row in context.connection.execute("SELECT DISTINCT topic FROM events")]
        today = fold_names(ledger.naming(context.connection))
    topics = defaultdict(set)
    for key in (*written, *today):
        topics[today.get(key, key)].add(key)
    repaired = 0
    for topic, keys in topics.items():
        with memory.writing(Scope(keys)) as context:
            repaired += _repair_topic(context.connection, topic, keys)
    return {"topics_checked": len(topics), "topics_repaired": repaired, "stray_rows_removed": strays}


def damaged_events(memory: Memory) -> tuple[int, list[str]]:
    """How many events there are, and the ids of those that another server would refuse."""
    count, damaged, last = 0, list[str](), ""
    while True:
        with memory.reading() as context:
            events = ledger.select(context.connection, "id > %s ORDER BY id LIMIT %s", last, _BATCH)
        if not events:
            return count, damaged
        count, last = count + len(events), events[-1].id
        damaged += [event.id for event in events if not _is_sound(event)]


def _repair_topic(connection: Connection, topic: str, keys: Collection[str]) -> bool:
    values = {"keys": list(keys)}
    before = one(connection.execute(_FINGERPRINT, values, prepare=False))
    with connection.transaction():
        connection.execute(_DELETE_MISFILED, values, prepare=False)
        projection.refold(connection, [topic])
        if one(connection.execute(_FINGERPRINT, values, prepare=False)) != before:
            return True
        raise Rollback
    return False


def _is_sound(event: Event) -> bool:
    try:
        return event_file.read(event_path(event.id), event_file.write(event).encode()) == event
    except InvalidRequest:
        return False
