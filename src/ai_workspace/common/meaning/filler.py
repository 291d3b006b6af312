"""Keeps a store's vectors equal to its texts, a batch at a time.

The indexer calls for batches from a Celery task. Memory must do without Redis, so it starts a thread here, which sleeps
until Postgres says that something changed.
"""

import logging
import threading
from collections.abc import Mapping
from selectors import EVENT_READ, DefaultSelector
from uuid import UUID

import psycopg

from ai_workspace.api.embedding import MAX_TEXTS, Vector
from ai_workspace.api.errors import HubError
from ai_workspace.common.meaning.embedder import Embedder
from ai_workspace.common.meaning.store import Change, VectorStore
from ai_workspace.common.server.database import Connection, connect

_CHANGES_AT_ONCE = 200
# Keeps a batch to a few seconds, so that an erasure or a newer text does not wait long.
_BATCH_CHARACTERS = 8000
# A burst of writes then costs a few batches, and not one each.
_SETTLE_SECONDS = 0.05
_RETRY_SECONDS = 2
_MAX_OFFERED = 256

log = logging.getLogger(__name__)


class Filler:
    def __init__(self, conninfo: str, store: VectorStore, embedder: Embedder) -> None:
        self._conninfo = conninfo
        self._store = store
        self._embedder = embedder
        self._stopped = threading.Event()
        # Made for a write that is under way. They are stored only once a row holds their text.
        self.offered: dict[UUID, Vector] = {}

    def start(self) -> None:
        with connect(self._conninfo, wait_seconds=60) as connection:
            self._store.reconcile(connection)
        threading.Thread(target=self._run, name=f"{self._store.name} vectors", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def offer(self, vectors: Mapping[UUID, Vector]) -> None:
        if len(self.offered) > _MAX_OFFERED:
            self.offered.clear()
        self.offered.update(vectors)

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                with connect(self._conninfo) as connection:
                    self._follow(connection)
            except psycopg.OperationalError:
                pass  # Health reports that Postgres is away.
            except Exception:
                log.exception("Embedding failed, and is tried again")
            self._stopped.wait(_RETRY_SECONDS)

    def _follow(self, connection: Connection) -> None:
        # What a crash loses is still queued, so no commit here needs to wait for the disk.
        connection.execute(f"SET synchronous_commit = off; LISTEN {self._store.name}_changes")
        while not self._stopped.wait(_SETTLE_SECONDS):
            # Those that have arrived are about changes that the next batch sees.
            list(connection.notifies(timeout=0))
            try:
                is_idle = not self.fill_in_turn(connection)
            except HubError:
                self._stopped.wait(_RETRY_SECONDS)
                continue
            if is_idle and not list(connection.notifies(timeout=0)):
                # Waiting in `notifies` would wake the thread ten times a second.
                with DefaultSelector() as selector:
                    selector.register(connection.fileno(), EVENT_READ)
                    selector.select()

    def fill_in_turn(self, connection: Connection) -> int:
        """Replicas take turns, so that none erases or makes a vector that another is busy with."""
        connection.execute("SELECT pg_advisory_lock(hashtext(%s))", [f"{self._store.name} vectors"])
        try:
            return self._fill(connection)
        finally:
            connection.execute("SELECT pg_advisory_unlock_all()")

    def _fill(self, connection: Connection) -> int:
        """One batch. Returns how many texts now have their vectors."""
        self._store.erase_unheld(connection)
        if not self._embedder.is_on:
            self._store.drop_waiting(connection)
            return 0
        changes = self._store.next_changes(connection, _CHANGES_AT_ONCE)
        vectors = {each.digest: made for each in changes if (made := self.offered.get(each.digest)) and each.text}
        if texts := _batch([each for each in changes if each.digest not in vectors]):
            vectors.update(zip(texts, self._embedder.later(list(texts.values()), self._store.lane), strict=True))
        if done := [each for each in changes if each.text is None or each.digest in vectors]:
            self._store.finish(connection, done, vectors)
        for change in done:
            self.offered.pop(change.digest, None)
        return len(done)


def _batch(changes: list[Change]) -> dict[UUID, str]:
    texts: dict[UUID, str] = {}
    for change in changes:
        if change.text is not None:
            texts[change.digest] = change.text
            if len(texts) == MAX_TEXTS or sum(map(len, texts.values())) >= _BATCH_CHARACTERS:
                break
    return texts
