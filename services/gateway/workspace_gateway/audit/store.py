from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from psycopg.rows import DictRow

from ai_workspace.common.server.database import AsyncPool
from workspace_gateway.database import query

Channel = Literal["mcp", "rest", "dashboard"]

_REMOVED_AT_ONCE = 20_000


class Entry(NamedTuple):
    second: int
    caller: str
    channel: Channel
    action: str
    outcome: str


async def insert(pool: AsyncPool, calls: Mapping[Entry, int]) -> None:
    rows = [(datetime.fromtimestamp(entry.second, UTC), *entry[1:], count) for entry, count in calls.items()]
    await query(
        pool,
        """INSERT INTO audit (at, caller, channel, action, outcome, calls)
           SELECT * FROM unnest(%s::timestamptz[], %s::text[], %s::text[], %s::text[], %s::text[], %s::integer[])""",
        [list(column) for column in zip(*rows, strict=True)],
    )


async def remove_older(pool: AsyncPool, days: int) -> None:
    """In parts, since a query has only a few seconds."""
    statement = """
        WITH removed AS (DELETE FROM audit WHERE id IN (
            SELECT id FROM audit WHERE at < now() - make_interval(days => %s) LIMIT %s) RETURNING 1)
        SELECT count(*) FROM removed"""
    while (await query(pool, statement, [days, _REMOVED_AT_ONCE]))[0]["count"] == _REMOVED_AT_ONCE:
        pass


async def newest(pool: AsyncPool, *, caller: str, failed_only: bool, offset: int, limit: int) -> list[DictRow]:
    return await query(
        pool,
        """SELECT * FROM audit WHERE %s IN ('', caller) AND (outcome <> 'ok' OR NOT %s)
           ORDER BY at DESC, id DESC OFFSET %s LIMIT %s""",
        [caller, failed_only, offset, limit],
    )
