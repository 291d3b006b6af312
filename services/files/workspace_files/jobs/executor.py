"""Carries out queued jobs: changes one at a time, and commands two at once and one a project."""

import time
from datetime import UTC, datetime, timedelta
from threading import Thread

import psycopg

from ai_workspace.api.errors import HubError
from ai_workspace.common.server.database import Connection
from ai_workspace.common.server.failures import as_hub_error
from workspace_files.commands import Command
from workspace_files.context import Files
from workspace_files.disk import writing
from workspace_files.projects.service import owners_project
from workspace_files.runner.execution import Order
from workspace_files.store import jobs, journal
from workspace_files.store.jobs import Job

_MAX_COMMANDS = 2
_IDLE_SECONDS = 60
_RETRY_SECONDS = 1
_INTERRUPTED = {
    True: "The service stopped during this job. The change was made in full.",
    False: "The service stopped during this job. Nothing was changed.",
    None: "The service stopped during this job, and something else has changed the file since. Read it again.",
}


def execute_forever(files: Files) -> None:
    while True:
        try:
            with files.turn:
                if not _take_next(files):
                    files.turn.wait(_IDLE_SECONDS)
        except Exception as error:
            as_hub_error(error)
            time.sleep(_RETRY_SECONDS)


def settle_interrupted(files: Files) -> None:
    """In the turn, a running job that nothing here runs was cut short: by a kill, or by losing Postgres."""
    with files.turn, files.pool.connection() as connection:
        for job in jobs.unfinished(connection):
            if job.state == "running" and job.id not in files.commands:
                _settle(files, connection, job)
                files.turn.notify_all()


def _take_next(files: Files) -> bool:
    settle_interrupted(files)
    with files.pool.connection() as connection:
        job = next((job for job in jobs.unfinished(connection) if _can_start(files, job)), None)
        if not job:
            return False
        # Committed before the disk is touched, so that a restart knows where to look.
        jobs.advance(connection, job.id, "running")
        try:
            _start(files, connection, job)
        except HubError as error:
            jobs.finish(connection, job.id, "failed", error.message)
    files.turn.notify_all()
    return True


def _can_start(files: Files, job: Job) -> bool:
    busy = [command.project_id for command in files.commands.values()]
    has_room = job.kind != "command" or (len(busy) < _MAX_COMMANDS and job.project_id not in busy)
    return job.state == "queued" and has_room


def _start(files: Files, connection: Connection, job: Job) -> None:
    project = owners_project(files, connection, job.project_id)
    if change := job.change:
        content = journal.content(connection, change.after) if change.action == "put" else b""
        writing.apply(project.tree, change, content, job.id)
        jobs.finish(connection, job.id, "done")
        return
    folders, seconds = project.grants.approved_folders, files.settings.command_seconds
    jobs.note_folders(connection, job.id, folders)
    order = Order(project.grants.name, folders, job.command or "", seconds, bool(job.confined))
    files.commands[job.id] = Command(job.project_id, order)
    Thread(target=_see_through, args=(files, job.id), daemon=True).start()


def _see_through(files: Files, job_id: str) -> None:
    ending = files.commands[job_id].run(files.runner)
    while job_id in files.commands:
        try:
            with files.turn:
                with files.changing() as connection:
                    jobs.finish(connection, job_id, *ending)
                del files.commands[job_id]
        except psycopg.OperationalError:
            time.sleep(_RETRY_SECONDS)


def _settle(files: Files, connection: Connection, job: Job) -> None:
    if not job.change:
        jobs.finish(
            connection, job.id, "failed", "The service stopped, and so did the command. It may have run in part."
        )
        return
    try:
        happened = writing.has_happened(owners_project(files, connection, job.project_id).tree, job.change, job.id)
    except HubError:
        happened = None
    jobs.finish(connection, job.id, "done" if happened else "failed", _INTERRUPTED[happened])


def apply_retention(files: Files) -> None:
    settings = files.settings
    oldest = datetime.now(UTC) - timedelta(days=settings.journal_days)
    with files.changing() as connection:
        for job in jobs.unfinished(connection):
            if job.state == "pending" and job.created_at < oldest:
                jobs.finish(connection, job.id, "cancelled", "It was not approved within the retention limit.")
        if jobs.clear_past(connection, settings.journal_days, settings.journal_mib << 20):
            journal.drop_unused(connection)
