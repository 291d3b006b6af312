"""What an operation works with, and the kinds of transaction that a route opens."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from functools import cached_property
from threading import Event, Lock
from zoneinfo import ZoneInfo

from fastapi import Request

from ai_workspace.api.errors import Unavailable
from ai_workspace.api.memory import read_instant
from ai_workspace.common.server.database import Connection, Pool
from workspace_memory.meaning.service import Meaning
from workspace_memory.settings import MemorySettings

# Writes take turns. Each sees all before it, which is what makes a claim or a repeat happen exactly once.
_TAKE_TURN = "SELECT pg_advisory_xact_lock(hashtext('memory ledger'))"
_BEGIN_WRITE = f"BEGIN; SET LOCAL lock_timeout = '8s'; {_TAKE_TURN}"
# A replica that freezes in its turn holds up the others only for as long as its own caller waits.
_BEGIN_BRIEF_WRITE = f"{_BEGIN_WRITE}; SET LOCAL idle_in_transaction_session_timeout = '10s'"
_WAIT_SECONDS = 8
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
    _turn: Lock = field(default_factory=Lock)

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning(self.settings)

    @contextmanager
    def writing(self, *, brief: bool = False) -> Iterator[Context]:
        # Writers wait here and not in Postgres, so that a long write leaves the connections to readers.
        if not self._turn.acquire(timeout=_WAIT_SECONDS):
            raise Unavailable("Memory is busy with a long write. Nothing was saved; try again shortly.")
        try:
            with self._transaction(_BEGIN_BRIEF_WRITE if brief else _BEGIN_WRITE) as context:
                yield context
        finally:
            self._turn.release()

    @contextmanager
    def starting(self) -> Iterator[Context]:
        """A write with no caller to keep waiting, so it outwaits another replica's refold."""
        with self._transaction(f"BEGIN; {_TAKE_TURN}") as context:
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
    def _transaction(self, begin: str) -> Iterator[Context]:
        # The pool commits when the block ends, or rolls back if it raises.
        with self.pool.connection() as connection:
            connection.execute(begin.encode(), prepare=False)
            yield Context(connection, self.settings, self.meaning, datetime.now(UTC))


def memory_of(request: Request) -> Memory:
    memory: Memory = request.app.state.memory
    return memory
