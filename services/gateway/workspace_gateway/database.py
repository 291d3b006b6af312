"""The gateway's own queries, each bounded in time: a frozen Postgres must give `unavailable` and never a hang."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from typing import Any, LiteralString

from psycopg.rows import DictRow
from psycopg_pool import PoolTimeout

from ai_workspace.api.errors import Unavailable
from ai_workspace.common.server.database import AsyncPool, Busy

_TIMEOUT_SECONDS = 6
# When a query last ended well. If one did while another waited in vain, Postgres is not to blame.
_answered_at = 0.0


async def query(
    pool: AsyncPool, statement: LiteralString, values: Sequence[Any] | Mapping[str, Any] = ()
) -> list[DictRow]:
    async def run() -> list[DictRow]:
        global _answered_at
        async with pool.connection() as connection:
            cursor = await connection.execute(statement, values)
            _answered_at = time.monotonic()
            return await cursor.fetchall() if cursor.description else []

    # Cancelling a query waits on Postgres too, so that happens in a task which the caller does not wait for.
    asked_at, task = time.monotonic(), asyncio.create_task(run())
    await asyncio.wait([task], timeout=_TIMEOUT_SECONDS)
    if not task.done() or isinstance(task.exception(), PoolTimeout):
        task.cancel()
        raise Busy() if _answered_at > asked_at else Unavailable.service("postgres")
    return task.result()
