"""Connections to Postgres. They autocommit: the request or task edge opens `connection.transaction()`."""

import logging
import select
import time
from functools import cached_property
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.errors import DiskFull, IdleInTransactionSessionTimeout, LockNotAvailable
from psycopg.rows import DictRow, dict_row
from psycopg_pool import AsyncConnectionPool, ConnectionPool, PoolTimeout

from ai_workspace.api.errors import HubError, SetupError, Unavailable
from ai_workspace.common.server.failures import as_hub_error
from ai_workspace.common.server.settings import ServiceSettings

Connection = psycopg.Connection[DictRow]
Pool = ConnectionPool[Connection]
AsyncConnection = psycopg.AsyncConnection[DictRow]
AsyncPool = AsyncConnectionPool[AsyncConnection]

_POOL_OPTIONS: dict[str, Any] = {
    "kwargs": {"autocommit": True, "row_factory": dict_row},
    "min_size": 1,
    "timeout": 5,
    # One spare connection is closed after each such pause. Each holds 4 MiB in Postgres.
    "max_idle": 15,
    # Give up on an attempt early: its back-off would otherwise outlast a restart of Postgres by minutes.
    "reconnect_timeout": 4,
}

log = logging.getLogger(__name__)


def role_name(database_url: str, service: str) -> str:
    """Roles are shared by a whole Postgres server, so each is named after its database too."""
    return f"{conninfo_to_dict(database_url)['dbname']}_{service}"


class DatabaseSettings(ServiceSettings):
    @cached_property
    def conninfo(self) -> str:
        """Connects as this service's own role, whose search path is its own schema."""
        return make_conninfo(
            self.database_url,
            user=role_name(self.database_url, self.service),
            password=self.secret("database_password"),
            application_name=self.service,
            connect_timeout=3,
            tcp_user_timeout=10_000,
            keepalives_idle=30,
        )


@as_hub_error.register
def _refused_by_postgres(error: psycopg.OperationalError | IdleInTransactionSessionTimeout) -> HubError:
    if isinstance(error, DiskFull):
        log.error("Postgres's disk is full")
        return Unavailable("The server's disk is full. Tell the owner, and try again once there is room.")
    if isinstance(error, LockNotAvailable):
        return Unavailable("The server is busy with a long write. Nothing was saved; try again shortly.")
    log.warning("Postgres did not answer (%s)", error.sqlstate or type(error).__name__)
    return Unavailable.service("postgres")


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
