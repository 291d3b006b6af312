"""Connections to Postgres. They autocommit: the request or task edge opens `connection.transaction()`."""

import select
import time
from typing import Any

import psycopg
from psycopg.rows import DictRow, dict_row
from psycopg_pool import AsyncConnectionPool, ConnectionPool, PoolTimeout

from ai_workspace.api.errors import SetupError, Unavailable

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


class Busy(Unavailable, PoolTimeout):
    """Calls are being answered, and this one's turn did not come."""

    def __init__(self, message: str = "The server is busy. Try again shortly.", **details: Any) -> None:
        super().__init__(message, **details)


class _Pool(ConnectionPool[Connection]):
    """Tells a wait behind other calls from a Postgres that does not answer."""

    _returned_at = 0.0

    def putconn(self, conn: Connection) -> None:
        if not conn.closed:
            self._returned_at = time.monotonic()
        super().putconn(conn)

    def getconn(self, timeout: float | None = None) -> Connection:
        asked_at = time.monotonic()
        try:
            return super().getconn(timeout)
        except PoolTimeout:
            if self._returned_at < asked_at:
                # Long queries may hold every connection. This raises if the fault is Postgres's.
                psycopg.connect(str(self.conninfo), connect_timeout=2).close()
            raise Busy from None


def open_pool(conninfo: str, max_size: int = 8) -> Pool:
    def check(connection: Connection) -> None:
        if _has_news(connection.fileno()):
            try:
                ConnectionPool.check_connection(connection)
            except psycopg.Error:
                # The others are dead too, and the pool would wait longer after finding each one.
                pool.drain()
                raise

    pool: Pool = _Pool(conninfo, max_size=max_size, check=check, open=True, **_POOL_OPTIONS)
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
