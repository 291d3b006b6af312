"""Tells the indexers, through Celery, for as long as Postgres holds work for them. A lost message costs a moment."""

import logging
import threading
import time

from workspace_search.catalogue import jobs
from workspace_search.catalogue.indexers import indexer_celery, task_name
from workspace_search.context import Context

_BUSY_SECONDS = 0.2
_IDLE_SECONDS = 30
_REPEAT_SECONDS = 3

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, context: Context) -> None:
        self._pool = context.pool
        self._celery = indexer_celery(context.settings)
        self._wake = threading.Event()
        self._sent_at: dict[jobs.Step, float] = {}
        self.failing = False

    def start(self) -> None:
        threading.Thread(target=self._run, name="dispatcher", daemon=True).start()

    def wake(self) -> None:
        self._wake.set()

    def _run(self) -> None:
        while True:
            try:
                pause = _BUSY_SECONDS if self._dispatch() else _IDLE_SECONDS
                self.failing = False
            except Exception as error:
                if not self.failing:
                    log.warning("Cannot reach the indexers (%s). Trying again", type(error).__name__)
                pause, self.failing = 1, True
            if self._wake.wait(pause):
                self._wake.clear()
                self._sent_at.clear()

    def _dispatch(self) -> bool:
        """Returns whether any work is left, now or later."""
        with self._pool.connection() as connection:
            steps, busy = jobs.waiting_steps(connection), jobs.any_left(connection)
            now = time.monotonic()
            overdue = {step for step, at in self._sent_at.items() if now - at > _REPEAT_SECONDS}
            # An indexer that is at work calls for its next batch itself.
            lost = overdue and overdue - set(jobs.steps_in_hand(connection))
        self._sent_at = {step: at for step, at in self._sent_at.items() if step in steps and step not in lost}
        for step in steps:
            if step not in self._sent_at:
                self._celery.send_task(task_name(step))
                self._sent_at[step] = now
        return busy
