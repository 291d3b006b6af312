from collections.abc import Iterator
from datetime import UTC, datetime
from tempfile import SpooledTemporaryFile
from typing import IO

from ai_workspace.api.publication import Render
from ai_workspace.common.server.database import one
from workspace_memory.context import Context, Memory
from workspace_memory.model.event import Event
from workspace_memory.publication import rendering
from workspace_memory.store import events
from workspace_memory.tick.service import to_promote

_CHUNK_BYTES = 1 << 20
# It writes only cards, so it takes no turn among the ledger's writers. The lock comes before the snapshot.
_BEGIN_RENDER = b"BEGIN ISOLATION LEVEL REPEATABLE READ; LOCK card_basis IN EXCLUSIVE MODE"


def render(memory: Memory, request: Render) -> Iterator[bytes]:
    """JSON lines. All are ready before the first is sent, so that a fault is an error and never half a tree."""
    spool = SpooledTemporaryFile(max_size=8 * _CHUNK_BYTES)  # noqa: SIM115
    with memory.pool.connection() as connection:
        settled = events.settled_change(connection)
        connection.execute(_BEGIN_RENDER, prepare=False)
        context = Context(connection, memory.settings, memory.meaning, datetime.now(UTC))
        for line in rendering.render(context, request, settled):
            spool.write(line.model_dump_json(exclude_none=True).encode() + b"\n")
    return _chunks(spool)


def waiting(context: Context, cursor: str) -> int:
    """How many events a sync would publish, counting those that it would promote first."""
    connection, after = context.connection, rendering.change_in(cursor)
    changed = one(connection.execute("SELECT count(*) FROM events WHERE change > %s AND refined", [after]))["count"]
    keys = connection.execute(
        """SELECT DISTINCT topic FROM names
           WHERE key IN (SELECT topic FROM events WHERE change > %s AND NOT refined)""",
        [after],
    ).fetchall()
    return int(changed) + sum(len(to_promote(context, row["topic"])) for row in keys)


def publish_tombstone(context: Context, tombstone: Event) -> bool:
    """At once, so that no sync carries a blanked event without it. Returns whether its topic is published."""
    is_published = events.has_refined(context.connection, tombstone.topic)
    if is_published:
        events.mark_refined(context.connection, [tombstone.id])
    return is_published


def _chunks(spool: IO[bytes]) -> Iterator[bytes]:
    with spool:
        spool.seek(0)
        while chunk := spool.read(_CHUNK_BYTES):
            yield chunk
