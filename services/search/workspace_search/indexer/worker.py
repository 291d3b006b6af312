"""Puts the indexer together: a Celery task for each step, and the heartbeat."""

import logging
import os
import secrets
import socket
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg
from celery import signals
from celery.exceptions import SecurityWarning
from kombu.exceptions import KombuError
from psycopg.conninfo import make_conninfo

from ai_workspace.common.server.database import Connection, open_pool
from ai_workspace.common.server.migrations import migrate
from workspace_search import footprint
from workspace_search.catalogue import files, indexers, jobs
from workspace_search.context import Context
from workspace_search.engine.publisher import Publisher
from workspace_search.extraction import ocr_available
from workspace_search.indexer import liveness
from workspace_search.indexer.extracting import FileWorker
from workspace_search.indexer.lanes import Lane
from workspace_search.settings import SearchSettings

_BEAT_SECONDS = 2
_IDLE_SECONDS = 5

log = logging.getLogger(__name__)


def run_indexer(settings: SearchSettings) -> None:
    migrate(settings.conninfo, Path(__file__).parents[1] / "migrations")
    # Nothing written here is acknowledged to anyone: what a crash of Postgres loses is still queued, and is done again.
    conninfo = make_conninfo(settings.conninfo, options="-c synchronous_commit=off")
    Indexer(Context.create(settings, open_pool(conninfo, settings.indexer_processes + 4))).run()


class Indexer:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._id = secrets.token_hex(8)
        self._celery = indexers.indexer_celery(context.settings)
        self._stopping = threading.Event()
        self._leaving = threading.Lock()
        quick = [FileWorker(context, self._id, "extract") for _ in range(context.settings.indexer_processes)]
        slow = [FileWorker(context, self._id, "ocr")] if ocr_available() else []
        self._workers = quick + slow
        self._lanes = {
            "extract": Lane("extract", quick, self._stopping),
            "ocr": Lane("ocr", slow, self._stopping),
            "publish": Lane("publish", [Publisher(context.pool, context.engine).publish], self._stopping),
        }

    def run(self) -> None:
        for step in self._lanes:
            self._celery.task(self._task(step), name=indexers.task_name(step), shared=False)
        self._beat()
        if ocr_available():
            with self._context.pool.connection() as connection:
                _queue_files_that_lacked_ocr(connection)
        threading.Thread(target=self._keep_beating, name="heartbeat", daemon=True).start()
        threading.Thread(target=self._shrink_when_idle, name="shrinker", daemon=True).start()
        # A local stack runs as whoever starts it, and tasks are JSON, never pickles.
        warnings.simplefilter("ignore", SecurityWarning)
        signals.setup_logging.connect(_keep_our_logging)
        signals.worker_ready.connect(self._on_ready)
        signals.worker_shutting_down.connect(self._on_shutdown)
        self._celery.Worker(
            hostname=f"indexer-{self._id[:6]}@{socket.gethostname()}",
            # Extraction runs in child processes, so threads are enough, and cost nothing while idle.
            pool="threads",
            concurrency=len(self._workers) + 3,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
        ).start()

    def _task(self, step: str) -> Callable[[], int]:
        lane = self._lanes[step]

        def call_for_help() -> None:
            if lane.has_free_hand:
                self._send(step)

        def task() -> int:
            done = lane.drain(call_for_help)
            if done and step != "publish":
                self._send("publish")
            return done

        return task

    def _send(self, step: str) -> None:
        # If this is lost, the search service asks again.
        with suppress(KombuError):
            self._celery.send_task(indexers.task_name(step))

    def _on_ready(self, **_: Any) -> None:
        log.info("The indexer is ready")
        for step in self._lanes:
            self._send(step)

    def _on_shutdown(self, **_: Any) -> None:
        self._stopping.set()
        threading.Thread(target=self._leave).start()

    def _leave(self) -> None:
        """Hands back the files in hand and exits. Waiting for them could take as long as the OCR of a book."""
        with self._leaving, suppress(psycopg.Error, OSError):
            liveness.mark_stopped()
            with self._context.pool.connection() as connection:
                indexers.leave(connection, self._id)
                jobs.release_all(connection, self._id)
        os._exit(0)

    def _keep_beating(self) -> None:
        while not self._stopping.wait(_BEAT_SECONDS):
            with suppress(psycopg.Error, OSError):
                self._beat()

    def _shrink_when_idle(self) -> None:
        before = shrunk_at = 0
        while not self._stopping.wait(_IDLE_SECONDS):
            done = sum(lane.pieces_done for lane in self._lanes.values())
            if done == before != shrunk_at:
                footprint.shrink()
                shrunk_at = done
            before = done

    def _beat(self) -> None:
        with self._leaving, self._context.pool.connection() as connection:
            if self._stopping.is_set():
                return
            indexers.beat(connection, self._id, ocr=ocr_available())
            for worker in self._workers:
                worker.release_interrupted(connection)
            liveness.mark_alive()


def _keep_our_logging(**_: Any) -> None:
    """Celery leaves logging alone when anything listens to this signal."""


def _queue_files_that_lacked_ocr(connection: Connection) -> None:
    with connection.transaction():
        files.lock_catalogue(connection, many_rows=True)
        connection.execute(
            """INSERT INTO jobs (file_key, step, queued_at)
               SELECT key, 'ocr', now() FROM files JOIN roots ON roots.id = root_id
               WHERE reason = 'needs_ocr' AND offline IS NULL ON CONFLICT DO NOTHING"""
        )
