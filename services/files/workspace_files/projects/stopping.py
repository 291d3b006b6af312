"""Cancels waiting jobs and stops running commands. Call these in the service's turn."""

from ai_workspace.common.server.database import Connection
from workspace_files.context import Files
from workspace_files.store import jobs
from workspace_files.store.jobs import Job

_STOP_SECONDS = 5


def stop(files: Files, connection: Connection, job: Job, why: str) -> None:
    if job.id in files.commands:
        files.commands[job.id].stop(why)
    elif job.state != "running":
        jobs.finish(connection, job.id, "cancelled", why)


def stop_all(
    files: Files, connection: Connection, why: str, *, project_id: str | None = None, only_automatic: bool = False
) -> None:
    for job in jobs.unfinished(connection, project_id):
        if job.automatic or not only_automatic:
            stop(files, connection, job, why)


def wait_for_commands(files: Files) -> None:
    """Outside the turn: until the commands that were told to stop have."""
    with files.turn:
        files.turn.wait_for(lambda: not any(each.why_stopped for each in files.commands.values()), _STOP_SECONDS)
