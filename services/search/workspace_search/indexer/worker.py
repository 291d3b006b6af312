"""Puts the indexer together: a Celery task for a batch of each step, and the heartbeat."""

import logging
import os
import secrets
import socket
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg
from celery import signals
from celery.exceptions import SecurityWarning
from psycopg.conninfo import make_conninfo

from ai_workspace.common.meaning.filler import Filler
from ai_workspace.common.server.database import Connection, open_pool
from ai_workspace.common.server.migrations import migrate
from ai_workspace.common.server.queue import WORKER_OPTIONS
from workspace_search import footprint
from workspace_search.catalogue import files, indexers, jobs
from workspace_search.context import Context
from workspace_search.engine.publisher import Publisher
from workspace_search.extraction import ocr_available
from workspace_search.indexer import liveness
from workspace_search.indexer.extracting import FileWorker
from workspace_search.indexer.lanes import BatchFailed, Lane
from workspace_search.meaning.store import PASSAGES
from workspace_search.scanning.dispatcher import Dispatcher
from workspace_search.settings import SearchSettings

# Well within the ten seconds after which the others take an indexer's files.
_BEAT_SECONDS = 4
_LEAVING_SECONDS = 3
# Embedding can go on for days, and its batches would push the runs out of Flower's list.
_EMBEDDING_SECONDS = 60

log = logging.getLogger(__name__)


def run_indexer(settings: SearchSettings) -> None:
    migrate(settings.conninfo, Path(__file__).parents[1] / "migrations")
    Indexer(settings).run()


class Indexer:
    def __init__(self, settings: SearchSettings) -> None:
        self._id = secrets.token_hex(8)
        self._leaving = threading.Lock()
        name = f"indexer {self._id}{' ocr' if ocr_available() else ''}"
        # Nothing written here is acknowledged to anyone: what a crash of Postgres loses is still queued.
        conninfo = make_conninfo(settings.conninfo, options="-c synchronous_commit=off", application_name=name)
        self._pool = open_pool(conninfo, settings.indexer_processes + 5)
        context = Context.create(settings, self._pool)
        quick = [FileWorker(context, self._id, "extract") for _ in range(settings.indexer_processes)]
        slow = [FileWorker(context, self._id, "ocr")] if ocr_available() else []
        self._workers = quick + slow
        publisher = Publisher(self._pool, context.engine)
        self._filler = Filler(settings.conninfo, PASSAGES, context.embedder)
        # An indexer on another host may have no way to the embedder, and must leave that queue to the others.
        embedding = [self._embed] if settings.embedder_url or settings.model == "off" else []
        self._lanes = {
            "extract": Lane("files", quick),
            "ocr": Lane("files", slow),
            "publish": Lane("uploads", [publisher.publish]),
            "embed": Lane("passages", embedding, _EMBEDDING_SECONDS),
        }
        self._dispatcher = Dispatcher(context, self._has_room)
        self._celery = self._dispatcher.celery

    def run(self) -> None:
        for step in self._lanes:
            self._celery.task(self._task(step), name=indexers.task_name(step), shared=False, throws=(BatchFailed,))
        if ocr_available():
            with self._pool.connection() as connection:
                _queue_files_that_lacked_ocr(connection)
        self._dispatcher.start()
        threading.Thread(target=self._keep_beating, name="heartbeat", daemon=True).start()
        # A local stack runs as whoever starts it, and tasks are JSON, never pickles.
        warnings.simplefilter("ignore", SecurityWarning)
        signals.setup_logging.connect(_keep_our_logging)
        signals.worker_ready.connect(self._on_ready)
        signals.worker_shutting_down.connect(self._on_shutdown)
        hostname = f"indexer-{self._id[:6]}@{socket.gethostname()}"
        self._celery.Worker(hostname=hostname, concurrency=len(self._workers) + 4, quiet=True, **WORKER_OPTIONS).start()

    def _task(self, step: str) -> Callable[[], dict[str, int]]:
        def batch() -> dict[str, int]:
            if done := self._lanes[step].batch(on_first_piece=self._dispatcher.wake):
                self._dispatcher.wake()
            return {self._lanes[step].unit: done}

        return batch

    def _has_room(self, step: str) -> bool:
        return bool(self._lanes[step].free)

    def _embed(self) -> int:
        with self._pool.connection() as connection:
            return self._filler.fill_in_turn(connection)

    def _on_ready(self, **_: Any) -> None:
        log.info("The indexer is ready")
        self._dispatcher.wake()

    def _on_shutdown(self, **_: Any) -> None:
        threading.Thread(target=self._leave).start()
        # Postgres may be stopping too. The files in hand are then taken over as a killed indexer's are.
        threading.Timer(_LEAVING_SECONDS, os._exit, [0]).start()

    def _leave(self) -> None:
        """Hands back the files in hand and exits. Waiting for them could take as long as the OCR of a book."""
        self._leaving.acquire()
        with suppress(psycopg.Error, OSError):
            liveness.mark_stopped()
            with self._pool.connection() as connection:
                jobs.release_all(connection, self._id)
        os._exit(0)

    def _keep_beating(self) -> None:
        """Celery's own heartbeat would stop with Redis, while the files in hand are still being read.

        The query that shows life also finds the work whose task Redis lost, or that a dead indexer held.
        """
        before = shrunk_at = 0
        while True:
            with suppress(psycopg.Error, OSError), self._pool.connection() as connection, self._leaving:
                if any(map(self._has_room, jobs.seconds_until_due(connection))):
                    self._dispatcher.wake()
                for worker in self._workers:
                    worker.release_interrupted(connection)
                liveness.mark_alive()
            time.sleep(_BEAT_SECONDS)
            done = sum(lane.pieces_done for lane in self._lanes.values())
            if done == before != shrunk_at:
                footprint.shrink()
                shrunk_at = done
            before = done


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
