"""Takes one file from the queue and records its text, or the reason that it has none."""

import logging
from dataclasses import replace

import psycopg

from ai_workspace.common.server.database import Connection
from workspace_search.catalogue import files, jobs, refresh
from workspace_search.catalogue.files import File
from workspace_search.catalogue.jobs import Job
from workspace_search.catalogue.refresh import Outcome, Skipped
from workspace_search.context import Context
from workspace_search.extraction import Extractor, ocr_available
from workspace_search.locks import session_lock
from workspace_search.roots import availability, disk

_MAX_DEATHS = 3
# A file that is written to all the time, such as a log, is taken as it is after this long.
_MAX_SETTLE_SECONDS = 30
_IDLE_SECONDS = 20
_NOT_THERE = Skipped("unreadable", "The indexer did not find it. If this lasts, check that its root is mounted there.")
_FATAL = Skipped("extraction_failed", f"Indexing it failed {_MAX_DEATHS} times. It is tried again when it changes.")

log = logging.getLogger(__name__)


class FileWorker:
    """Owns one child process, and is used by one thread at a time."""

    def __init__(self, context: Context, indexer: str, step: jobs.Step) -> None:
        self._context = context
        self._indexer = indexer
        self._step = step
        self._extractor = Extractor(context.settings.limits, idle_seconds=_IDLE_SECONDS)
        self._unreleased: Job | None = None

    def __call__(self) -> bool:
        with self._context.pool.connection() as connection:
            self.release_interrupted(connection)
            if (job := jobs.claim(connection, self._step, self._indexer)) is None:
                return False
            try:
                self._do(connection, job)
            except psycopg.OperationalError:
                self._unreleased = job
                raise
            except Exception:
                log.exception("Indexing file %d failed", job.file_key)
                jobs.release(connection, job, seconds=1, failed=True)
        return True

    def release_interrupted(self, connection: Connection) -> None:
        """Gives back the job that was in hand when Postgres went away."""
        if job := self._unreleased:
            jobs.release(connection, job)
            self._unreleased = None

    def _do(self, connection: Connection, job: Job) -> None:
        file = files.by_key(connection, job.file_key)
        if file is None:
            jobs.finish_extraction(connection, job.file_key)
        elif job.deaths >= _MAX_DEATHS:
            self._give_up(connection, job, file, _FATAL, keep_text=False, retry=False)
        else:
            self._index(connection, job, file)

    def _index(self, connection: Connection, job: Job, file: File) -> None:
        try:
            snapshot = self._snapshot(file)
        except (availability.Offline, disk.Gone, disk.NotAFile):
            # Only a scan can tell a deletion from a move or an unplugged disk.
            self._give_up(connection, job, file, _NOT_THERE, keep_text=True, retry=True)
        except disk.Unreadable as error:
            self._give_up(connection, job, file, Skipped("unreadable", str(error)), keep_text=False, retry=True)
        else:
            if not snapshot.settled and job.seconds_waiting < _MAX_SETTLE_SECONDS:
                jobs.release(connection, job, seconds=snapshot.signature.seconds_to_settle())
            elif not self._refresh(connection, file, snapshot):
                jobs.release(connection, job)

    def _snapshot(self, file: File) -> disk.Snapshot:
        root = self._context.roots.find(file.label, file.host_path)
        if root is None:
            raise disk.Gone
        availability.probe(root)
        return disk.snapshot(root.path, file.raw_path, self._context.settings.max_file_bytes)

    def _refresh(self, connection: Connection, file: File, snapshot: disk.Snapshot) -> bool:
        settings, ocr = self._context.settings, self._step == "ocr"
        key = refresh.content_key(file, snapshot, settings.recipe)
        # The holder of an identical file waits, and then finds its text stored.
        with session_lock(connection, f"{self._step} {key.sha256}"):
            outcome: Outcome = None
            if snapshot.data is None:
                outcome = refresh.too_large(settings.max_file_bytes)
            elif not refresh.is_stored(connection, key, ocr=ocr):
                outcome = refresh.extract(self._extractor, file, snapshot.data, ocr=ocr)
            with connection.transaction():
                ocr_next = not ocr and ocr_available()
                if (moved := _moved_meanwhile(connection, file)) is not None:
                    # A new name of its own gives a file a new ctime, which may also stand for a write.
                    settled = snapshot.settled and moved.signature == snapshot.signature
                    file, snapshot = moved, replace(snapshot, settled=settled)
                return bool(refresh.record(connection, file, snapshot, key, outcome, ocr_next=ocr_next))

    @staticmethod
    def _give_up(connection: Connection, job: Job, file: File, why: Skipped, *, keep_text: bool, retry: bool) -> None:
        with connection.transaction():
            if not refresh.give_up(connection, file, why, keep_text=keep_text, retry_at_next_scan=retry):
                jobs.release(connection, job)


def _moved_meanwhile(connection: Connection, file: File) -> File | None:
    """Its row, if it has got another path while it was read. The work on its bytes is still good."""
    now = files.by_key(connection, file.key)
    is_moved = now and now.raw_path != file.raw_path and now.type == file.type and now.reason in (None, "needs_ocr")
    return now if is_moved else None
