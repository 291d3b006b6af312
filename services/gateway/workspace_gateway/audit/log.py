"""Collects entries in memory and writes them in the background, so that no call waits for its own."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import psycopg

from ai_workspace.api.errors import Unavailable
from ai_workspace.common.server.database import AsyncPool
from workspace_gateway.audit import store
from workspace_gateway.audit.store import Channel, Entry

_FLUSH_SECONDS = 1
_PURGE_SECONDS = 3600
_MAX_WAITING = 20_000

log = logging.getLogger(__name__)


class AuditLog:
    def __init__(self, pool: AsyncPool) -> None:
        self._pool = pool
        self._waiting: Counter[Entry] = Counter()
        self._dropped = 0
        self._writing = asyncio.Lock()

    def record(self, caller: str, channel: Channel, action: str, outcome: str) -> None:
        if len(self._waiting) < _MAX_WAITING:
            self._waiting[Entry(int(time.time()), caller, channel, action, outcome)] += 1
        else:
            self._dropped += 1

    async def flush(self) -> None:
        """While Postgres is away, entries keep waiting."""
        async with self._writing:
            if not (batch := self._waiting.copy()):
                return
            try:
                await store.insert(self._pool, batch)
            except (Unavailable, psycopg.Error):
                return
            self._waiting -= batch
        if self._dropped:
            log.warning("%d calls are missing from the audit log, because Postgres was away", self._dropped)
            self._dropped = 0

    async def write_until(self, stopping: asyncio.Event, days: int) -> None:
        purge_at = 0.0
        while not stopping.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), _FLUSH_SECONDS)
            await self.flush()
            if time.monotonic() >= purge_at and not stopping.is_set():
                with suppress(Unavailable, psycopg.Error):
                    await store.remove_older(self._pool, days)
                    purge_at = time.monotonic() + _PURGE_SECONDS


@asynccontextmanager
async def open_audit_log(pool: AsyncPool, days: int) -> AsyncIterator[AuditLog]:
    audit, stopping = AuditLog(pool), asyncio.Event()
    writer = asyncio.create_task(audit.write_until(stopping, days))
    try:
        yield audit
    finally:
        stopping.set()
        await writer
        await audit.flush()
