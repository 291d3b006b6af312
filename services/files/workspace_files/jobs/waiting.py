"""A job as callers get it."""

import time

from ai_workspace.api.jobs import WAIT_SECONDS, JobReply
from ai_workspace.sensitive import mask_document
from workspace_files.context import Files
from workspace_files.projects.project import covers
from workspace_files.store import jobs, projects

_WITHHELD = "Its output is withheld: access is paused, or a folder that it could read is no longer approved."


def current(files: Files, job_id: str) -> JobReply:
    with files.pool.connection() as connection:
        job = jobs.get(connection, job_id)
    running = files.commands.get(job_id)
    return JobReply(**dict(job.view(output=running.output_so_far() if running else job.output)))


def awaited(files: Files, job_id: str) -> JobReply:
    """Waits a while for a queued or running job. A pending one comes back at once."""
    deadline = time.monotonic() + WAIT_SECONDS
    with files.turn:
        while (job := current(files, job_id)).state in ("queued", "running"):
            if not files.turn.wait(deadline - time.monotonic()):
                return current(files, job_id)
    return job


def awaited_by_agent(files: Files, job_id: str) -> JobReply:
    """An agent may always learn how a job ended. The grants are looked at after the wait, which a pause ends."""
    reply = awaited(files, job_id)
    if reply.output and not _may_read_output(files, job_id):
        reply.output, reply.message = "", f"{reply.message} {_WITHHELD}".strip()
    # Earlier releases stored it as it was printed.
    reply.output = mask_document(reply.output)[0]
    return reply


def _may_read_output(files: Files, job_id: str) -> bool:
    with files.pool.connection() as connection:
        job = jobs.get(connection, job_id)
        grants = projects.get(connection, job.project_id)
        return bool(grants and not projects.is_paused(connection) and all(covers(grants, each) for each in job.folders))
