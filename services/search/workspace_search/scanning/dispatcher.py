"""Sends the indexers a Celery task for each step that has work in Postgres, timed for when that work is due."""

import logging
import threading
import time
from collections.abc import Callable

from workspace_search.catalogue import jobs
from workspace_search.catalogue.indexers import indexer_celery, task_name
from workspace_search.context import Context

log = logging.getLogger(__name__)


class Dispatcher:
    """It sends from a thread of its own, so that nobody waits for Redis."""

    def __init__(self, context: Context, has_room: Callable[[str], bool] = lambda _step: True) -> None:
        self._pool = context.pool
        self._has_room = has_room
        self._wake = threading.Event()
        self.celery = indexer_celery(context.settings)
        self.failing = False

    def start(self) -> None:
        threading.Thread(target=self._run, name="dispatcher", daemon=True).start()

    def wake(self) -> None:
        self._wake.set()

    def _run(self) -> None:
        while self._wake.wait():
            self._wake.clear()
            try:
                self._dispatch()
                self.failing = False
            except Exception as error:
                if not self.failing:
                    log.warning("Cannot reach the indexers (%s). Trying again", type(error).__name__)
                self.failing = True
                time.sleep(1)
                self.wake()

    def _dispatch(self) -> None:
        with self._pool.connection() as connection:
            due = jobs.seconds_until_due(connection)
        for step, seconds in due.items():
            if self._has_room(step):
                self.celery.send_task(task_name(step), countdown=seconds or None)
