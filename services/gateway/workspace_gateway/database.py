"""The gateway's own queries, each bounded in time: a frozen Postgres must give `unavailable` and never a hang."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any, LiteralString

from psycopg.rows import DictRow

from ai_workspace.common.errors import Unavailable
from ai_workspace.common.server.database import AsyncPool

_TIMEOUT_SECONDS = 6


async def query(
    pool: AsyncPool, statement: LiteralString, values: Sequence[Any] | Mapping[str, Any] = ()
) -> list[DictRow]:
    async def run() -> list[DictRow]:
        async with pool.connection() as connection:
            cursor = await connection.execute(statement, values)
            return await cursor.fetchall() if cursor.description else []

    # Cancelling a query waits on Postgres too, so that happens in a task which the caller does not wait for.
    task = asyncio.create_task(run())
    await asyncio.wait([task], timeout=_TIMEOUT_SECONDS)
    if not task.done():
        task.cancel()
        raise Unavailable.service("postgres")
    return task.result()
