"""What an operation works with, and the kinds of transaction that a route opens."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from threading import Event, Semaphore
from time import monotonic
from zoneinfo import ZoneInfo

from fastapi import Request

from ai_workspace.api.errors import Unavailable
from ai_workspace.api.memory import read_instant
from ai_workspace.common.server.database import Connection, Pool
from workspace_memory.meaning.service import Meaning
from workspace_memory.settings import MemorySettings
from workspace_memory.store import locks
from workspace_memory.store.locks import Scope

_WAIT_SECONDS = 8
_BEGIN_WRITE = f"BEGIN; SET LOCAL lock_timeout = '{_WAIT_SECONDS}s'"
# A replica that freezes in its turn holds up the others only for as long as its own caller waits.
_BEGIN_BRIEF_WRITE = f"{_BEGIN_WRITE}; SET LOCAL idle_in_transaction_session_timeout = '10s'"
# Only this many writes wait inside Postgres, so that a long write leaves connections to readers and other topics.
# The rest try again at intervals.
_WAITING_PLACES, _RETRY_SECONDS = 3, 0.05
_BEGIN_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"


@dataclass(frozen=True)
class Context:
    connection: Connection
    settings: MemorySettings
    meaning: Meaning
    now: datetime

    def local(self, instant: datetime) -> datetime:
        return instant.astimezone(self.settings.time_zone)

    def time(self, instant: datetime) -> str:
        return self.local(instant).isoformat(timespec="seconds")

    def day(self, instant: datetime) -> str:
        return self.local(instant).date().isoformat()

    def instant(self, written: str | None, *, end_of_day: bool = False) -> datetime | None:
        """A time with no offset is in the server's zone. A date alone is its start, or its end if asked."""
        if written is None:
            return None
        instant = self.read_time(written)
        is_a_day = len(written.strip()) <= len("2026-01-05")
        return datetime.combine(instant, time.max, instant.tzinfo) if end_of_day and is_a_day else instant

    def read_time(self, written: str, zone: ZoneInfo | None = None) -> datetime:
        instant = read_instant(written)
        return instant if instant.tzinfo else instant.replace(tzinfo=zone or self.settings.time_zone)


@dataclass(frozen=True)
class Memory:
    pool: Pool
    settings: MemorySettings
    # Set when there may be notes that were not reviewed as they were written.
    review_wanted: Event = field(default_factory=Event)
    _waiting: Semaphore = field(default_factory=lambda: Semaphore(_WAITING_PLACES))

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning(self.settings)

    @contextmanager
    def writing(self, scope: Scope | None = None, *, brief: bool = False) -> Iterator[Context]:
        """With no scope, it has the whole ledger to itself."""
        deadline, busy = monotonic() + _WAIT_SECONDS, None
        while (left := deadline - monotonic()) > 0:
            with ExitStack() as held:
                may_wait = busy is not None and self._waiting.acquire(timeout=_RETRY_SECONDS)
                if may_wait:
                    held.callback(self._waiting.release)
                context = held.enter_context(self._transaction(_BEGIN_BRIEF_WRITE if brief else _BEGIN_WRITE))
                if may_wait and busy is not None:
                    began = monotonic()
                    locks.wait_for(context.connection, scope, busy, left)
                    context = replace(context, now=context.now + timedelta(seconds=monotonic() - began))
                if (busy := locks.attempt(context.connection, scope)) is None:
                    yield context
                    return
        raise Unavailable(locks.BUSY)

    @contextmanager
    def starting(self) -> Iterator[Context]:
        """A write with no caller to keep waiting, so it outwaits another replica's refold."""
        with self._transaction("BEGIN") as context:
            locks.take_everything(context.connection)
            yield context

    @contextmanager
    def reading(self) -> Iterator[Context]:
        with self._transaction(_BEGIN_READ) as context:
            yield context

    @contextmanager
    def apart(self) -> Iterator[Context]:
        """For writing what is not in the ledger, with no turn to wait for."""
        with self._transaction("BEGIN") as context:
            yield context

    @contextmanager
    def at_once(self) -> Iterator[Context]:
        """With no transaction, which saves two round trips: each statement commits by itself."""
        with self.pool.connection() as connection:
            yield Context(connection, self.settings, self.meaning, datetime.now(UTC))

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Context]:
        # The pool commits when the block ends, or rolls back if it raises.
        with self.pool.connection() as connection:
            connection.execute(begin.encode(), prepare=False)
            yield Context(connection, self.settings, self.meaning, datetime.now(UTC))


def memory_of(request: Request) -> Memory:
    memory: Memory = request.app.state.memory
    return memory
