"""The Celery worker, beat and the runs API share one process: the jobs mostly wait, and memory is scarce on a NAS."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from threading import Thread

import psycopg
from celery import Celery, Task
from celery.beat import Scheduler, Service
from celery.bootsteps import StartStopStep
from celery.worker.consumer import Consumer

from ai_workspace.common.server.database import open_pool
from ai_workspace.common.server.main import run_service
from ai_workspace.common.server.migrations import migrate
from ai_workspace.common.server.queue import WORKER_OPTIONS, create_celery
from ai_workspace.common.server.serving import http_server
from workspace_worker.app import create_worker_api
from workspace_worker.runs.jobs import JOBS
from workspace_worker.runs.service import RunFailed, Runs
from workspace_worker.settings import WorkerSettings

log = logging.getLogger("workspace_worker")


class _ResumeOnConnecting(StartStopStep):  # type: ignore[misc]
    """Takes up the runs that a stopped worker left, or that Redis lost."""

    requires = ("celery.worker.consumer.tasks:Tasks",)

    def start(self, parent: Consumer) -> None:
        parent.app.send_task("resume")


def start(settings: WorkerSettings) -> None:
    migrate(settings.conninfo, Path(__file__).with_name("migrations"))
    celery = create_celery(settings, queue="worker")
    celery.conf.update(task_publish_retry=True, task_publish_retry_policy={"max_retries": None, "interval_max": 1})
    celery.conf.beat_schedule = {"tick": {"task": "schedule", "schedule": settings.tick_seconds}}
    celery.steps["consumer"].add(_ResumeOnConnecting)
    runs = Runs(settings, open_pool(settings.conninfo, max_size=4), celery)
    _register_tasks(celery, runs)
    worker = celery.WorkController(hostname="worker@hub", concurrency=len(JOBS) + 3, **WORKER_OPTIONS)
    _in_background(worker.start)
    _in_background(Service(celery, scheduler_cls=Scheduler, remote_control=False).start)
    # A run that is cut off here is taken up again at the next start, so stopping waits for nothing.
    http_server(create_worker_api(runs), settings).run()


def _register_tasks(celery: Celery, runs: Runs) -> None:
    def perform(task: Task) -> dict[str, int]:
        return runs.perform(task.name, task.request.id)

    def resume() -> None:
        runs.send_waiting()

    def schedule() -> None:
        runs.tick_if_needed()

    outwaiting_postgres = {"autoretry_for": [psycopg.OperationalError], "max_retries": None, "default_retry_delay": 2}
    for kind in JOBS:
        celery.task(perform, name=kind, bind=True, throws=(RunFailed,), **outwaiting_postgres)
    celery.task(resume, name="resume", send_events=False, **outwaiting_postgres)
    celery.task(schedule, name="schedule", send_events=False, throws=(psycopg.OperationalError,))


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
