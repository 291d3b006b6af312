"""The thread that scans: at start, on request, and when the watcher or a root has news."""

import logging
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

import psycopg

from ai_workspace.api.errors import NotFound
from ai_workspace.api.scans import Scan
from ai_workspace.common.server.database import Connection
from workspace_search import footprint
from workspace_search.catalogue import jobs
from workspace_search.context import Context
from workspace_search.engine.client import EngineError
from workspace_search.engine.publisher import check_index
from workspace_search.locks import session_lock
from workspace_search.scanning import service, single_files, store
from workspace_search.scanning.dispatcher import Dispatcher
from workspace_search.scanning.watcher import Watcher

_POLL_SECONDS = 10
# However busy the folders are, scans that nobody asked for take about a tenth of the time.
_REST_PER_SECOND_SCANNED = 9
_LONGEST_REST_SECONDS = 60

log = logging.getLogger(__name__)


class Scanner:
    def __init__(self, context: Context, dispatcher: Dispatcher) -> None:
        self._context = context
        self._dispatcher = dispatcher
        self._wake = threading.Event()
        self._hinted = self._doubts_index = True
        self._rested_at = 0.0
        self._closing = False
        self._has_grown = False
        self._changed: SimpleQueue[set[Path]] = SimpleQueue()
        self.watcher = Watcher(self.hint, self._note_files)

    def start(self) -> None:
        threading.Thread(target=self._run, name="scanner", daemon=True).start()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self.watcher.close()

    def hint(self) -> None:
        """Something has probably changed. Scans soon."""
        self._doubts_index = True
        self.look()

    def look(self) -> None:
        """Scans soon, with no reason to expect news."""
        self._hinted = True
        self._wake.set()

    def request(self) -> Scan:
        with self._context.pool.connection() as connection:
            scan_id = store.request_scan(connection)
        self._wake.set()
        return Scan(id=scan_id, state="scanning")

    def report(self, scan_id: str) -> Scan:
        with self._context.pool.connection() as connection:
            row = store.scan(connection, scan_id) if scan_id.isalnum() else None
            if row is None:
                raise NotFound("There is no such scan. Start a new one.")
            if row["walked_at"] is None:
                return Scan(id=scan_id, state="scanning")
            if row["error"]:
                return Scan(id=scan_id, state="failed", error=row["error"])
            pending = jobs.pending_files(connection, row["walked_at"])
        return Scan(id=scan_id, state="extracting" if pending else "done", counts=row["counts"] | {"pending": pending})

    def _note_files(self, paths: set[Path]) -> None:
        self._changed.put(paths)
        self._wake.set()

    def _run(self) -> None:
        while not self._closing:
            self._wake.clear()
            started = time.monotonic()
            try:
                self._turn()
            except Exception as error:
                if not isinstance(error, psycopg.OperationalError):
                    log.exception("A scan failed")
                self._hinted, self._rested_at = True, time.monotonic() + 2
            now = time.monotonic()
            poll = max(_POLL_SECONDS, min(_REST_PER_SECOND_SCANNED * (now - started), _LONGEST_REST_SECONDS))
            self._wake.wait(max(self._rested_at - now, 0) if self._hinted else poll)

    def _turn(self) -> None:
        # A scan that is due, now or after its rest, covers these.
        changed = {path for _ in range(self._changed.qsize()) for path in self._changed.get()}
        # Replicas take turns.
        with self._context.pool.connection() as connection, session_lock(connection, "search scanner"):
            requested = store.requested_scans(connection)
            due = self._hinted and time.monotonic() >= self._rested_at
            if requested or due or (not self._hinted and service.has_news(self._context)):
                self._scan(connection, requested)
                self._has_grown = True
            elif not self._hinted:
                if changed and not single_files.follow(self._context, changed):
                    self.hint()
                    return
                self._check_index(connection)
                if self._has_grown:
                    footprint.shrink()
                self._has_grown = False
        if changed or self._has_grown:
            self._dispatcher.wake()

    def _scan(self, connection: Connection, requested: list[str]) -> None:
        self._hinted, started = False, time.monotonic()
        try:
            findings = service.scan(self._context)
        except psycopg.OperationalError:
            raise  # The requests stay open, and are met once Postgres is back.
        except Exception:
            store.finish_scans(connection, requested, {}, "The scan failed. The log of the search service says where.")
            raise
        self._doubts_index |= bool(requested)
        self._check_index(connection)
        store.finish_scans(connection, requested, dict(findings.counts), None)
        now = time.monotonic()
        self._rested_at = now + max(0.5, min(_REST_PER_SECOND_SCANNED * (now - started), _LONGEST_REST_SECONDS))
        if self._context.settings.watch:
            self.watcher.follow(findings.folders, renew=findings.remounted or bool(findings.counts["removed"]))

    def _check_index(self, connection: Connection) -> None:
        """Only when in doubt, since every call makes Meilisearch write to its lock file."""
        if self._doubts_index:
            with suppress(EngineError):
                check_index(connection, self._context.engine)
                self._doubts_index = False

    def offline_roots(self) -> int:
        with self._context.pool.connection() as connection:
            return sum(root.offline is not None for root in self._context.allowed_roots(connection))
