"""The Celery worker, beat and the runs API share one process: the jobs mostly wait, and memory is scarce on a NAS."""

import logging
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Thread

import psycopg
from celery import Task
from celery.beat import Scheduler, Service

from ai_workspace.api.runs import RunKind
from ai_workspace.common.server.database import open_pool
from ai_workspace.common.server.main import http_server, run_service
from ai_workspace.common.server.migrations import migrate
from ai_workspace.common.server.queue import create_celery
from workspace_worker.app import create_worker_api
from workspace_worker.runs.jobs import JOBS
from workspace_worker.runs.service import Runs
from workspace_worker.settings import WorkerSettings

_SWEEP_SECONDS = 2

log = logging.getLogger("workspace_worker")


def start(settings: WorkerSettings) -> None:
    migrate(settings.conninfo, Path(__file__).with_name("migrations"))
    celery = create_celery(settings, queue="worker")
    runs = Runs(settings, open_pool(settings.conninfo, max_size=4), celery)
    _register_tasks(runs)
    celery.conf.beat_schedule = {"tick": {"task": "schedule", "args": ["tick"], "schedule": settings.tick_seconds}}
    worker = celery.WorkController(
        hostname="worker@hub", pool_cls="threads", concurrency=len(JOBS) + 1, without_gossip=True, without_mingle=True
    )
    _in_background(worker.start)
    _in_background(Service(celery, scheduler_cls=Scheduler, remote_control=False).start)
    _in_background(partial(_sweep, runs))
    # A run that is cut off here is taken up again at the next start, so stopping waits for nothing.
    http_server(create_worker_api(runs), settings).run()


def _register_tasks(runs: Runs) -> None:
    def work_off(task: Task) -> None:
        runs.work_off(task.name)

    def schedule(kind: RunKind) -> str:
        return runs.start(kind).id

    # One name for each kind, so that Flower shows what ran.
    for kind in JOBS:
        runs.celery.task(work_off, name=kind, bind=True)
    runs.celery.task(schedule, name="schedule")


def _sweep(runs: Runs) -> None:
    while True:
        time.sleep(_SWEEP_SECONDS)
        try:
            runs.resend_lost()
        except psycopg.OperationalError:
            log.warning("Postgres did not answer, so waiting runs were not checked.")


def _in_background(part: Callable[[], object]) -> None:
    """If any part ends, the process does too, and is restarted whole."""

    def run() -> None:
        try:
            part()
        except BaseException:
            log.exception("A part of the worker failed")
        os._exit(1)

    Thread(target=run, daemon=True).start()


if __name__ == "__main__":
    run_service(WorkerSettings, start)
