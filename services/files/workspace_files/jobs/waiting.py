"""A job as callers get it."""

import time

from ai_workspace.contracts.jobs import WAIT_SECONDS, JobReply
from workspace_files.context import Files
from workspace_files.jobs import store


def current(files: Files, job_id: str) -> JobReply:
    with files.pool.connection() as connection:
        job = store.get(connection, job_id)
    running = files.commands.get(job_id)
    return JobReply(**dict(job.view(output=running.output if running else job.output)))


def awaited(files: Files, job_id: str) -> JobReply:
    """Waits a while for a queued or running job. A pending one comes back at once."""
    deadline = time.monotonic() + WAIT_SECONDS
    with files.turn:
        while (job := current(files, job_id)).state in ("queued", "running"):
            if not files.turn.wait(deadline - time.monotonic()):
                return current(files, job_id)
    return job
