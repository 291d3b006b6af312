"""Connections to Postgres. They autocommit: the request or task edge opens `connection.transaction()`."""

import select
import time
from typing import Any

import psycopg
from psycopg.rows import DictRow, dict_row
from psycopg_pool import AsyncConnectionPool, ConnectionPool

from ai_workspace.common.errors import SetupError

Connection = psycopg.Connection[DictRow]
Pool = ConnectionPool[Connection]
AsyncConnection = psycopg.AsyncConnection[DictRow]
AsyncPool = AsyncConnectionPool[AsyncConnection]

_POOL_OPTIONS: dict[str, Any] = {
    "kwargs": {"autocommit": True, "row_factory": dict_row},
    "min_size": 1,
    "timeout": 5,
    "max_idle": 60,
    # Give up on an attempt early: its back-off would otherwise outlast a restart of Postgres by minutes.
    "reconnect_timeout": 4,
}


def open_pool(conninfo: str, max_size: int = 8) -> Pool:
    def check(connection: Connection) -> None:
        if _has_news(connection.fileno()):
            try:
                ConnectionPool.check_connection(connection)
            except psycopg.Error:
                # The others are dead too, and the pool would wait longer after finding each one.
                pool.drain()
                raise

    pool: Pool = ConnectionPool(conninfo, max_size=max_size, check=check, open=True, **_POOL_OPTIONS)
    return pool


def async_pool(conninfo: str, max_size: int = 8) -> AsyncPool:
    """Not yet open: use it with `async with`."""

    async def check(connection: AsyncConnection) -> None:
        if _has_news(connection.fileno()):
            try:
                await AsyncConnectionPool.check_connection(connection)
            except psycopg.Error:
                await pool.drain()
                raise

    pool: AsyncPool = AsyncConnectionPool(conninfo, max_size=max_size, check=check, open=False, **_POOL_OPTIONS)
    return pool


def _has_news(socket: int) -> bool:
    """An idle connection is readable only when the server has closed it, so a healthy one needs no round trip."""
    poller = select.poll()
    poller.register(socket, select.POLLIN)
    return bool(poller.poll(0))


def connect(conninfo: str, *, wait_seconds: float = 0) -> Connection:
    """One connection outside any pool. After a reboot services start before Postgres, so they can wait for it."""
    deadline = time.monotonic() + wait_seconds
    while True:
        try:
            return psycopg.Connection.connect(conninfo, autocommit=True, row_factory=dict_row)
        except psycopg.OperationalError as error:
            if not wait_seconds:
                raise
            if time.monotonic() > deadline:
                raise SetupError(f"Cannot connect to Postgres: {error}") from None
            time.sleep(0.2)


def one(cursor: psycopg.Cursor[DictRow]) -> DictRow:
    """The row of a statement that always gives one."""
    row = cursor.fetchone()
    assert row is not None
    return row
