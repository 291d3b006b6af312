"""Looking at jobs, and the owner's decisions on them."""

from uuid import uuid4

from ai_workspace.api.causes import Cause
from ai_workspace.api.errors import Conflict, NotFound
from ai_workspace.api.jobs import AboutJob, Cleared, Diff, JobReply, Jobs, ListJobs, ReadDiff
from ai_workspace.api.tokens import OWNER
from ai_workspace.common.server.database import Connection
from workspace_files.changes.diffs import diff_of
from workspace_files.context import Files
from workspace_files.jobs.proposals import fill_undoing
from workspace_files.jobs.waiting import awaited, awaited_by_agent, current
from workspace_files.projects import stopping
from workspace_files.projects.service import approve_folder, connected_project, open_project, owners_project
from workspace_files.store import jobs, journal
from workspace_files.store.jobs import Draft, Job


def get_job(files: Files, request: AboutJob) -> JobReply:
    with files.pool.connection() as connection:
        connected_project(files, connection, jobs.get(connection, request.job_id).project_id)
    return awaited_by_agent(files, request.job_id)


def read_diff(files: Files, request: ReadDiff) -> Diff:
    with files.pool.connection() as connection:
        job = jobs.get(connection, request.job_id)
        if request.project_id not in (None, job.project_id):
            raise NotFound("This project has no such job.", field="jobId")
        project = open_project(files, connection, job.project_id)
    for path in job.change.paths if job.change else ():
        project.approved(path, "jobId")
    return diff_of(files, job, request.offset, for_owner=False)


def owners_diff(files: Files, job_id: str, offset: int) -> Diff:
    with files.pool.connection() as connection:
        job = jobs.get(connection, job_id)
    return diff_of(files, job, offset, for_owner=True)


def list_jobs(files: Files, wanted: ListJobs) -> Jobs:
    with files.pool.connection() as connection:
        listed, total = jobs.listed(connection, wanted)
    return Jobs(results=[job.view(output="") for job in listed], total=total)


def approve(files: Files, job_id: str) -> JobReply:
    """Waits for a change, which is quick, and not for a command."""
    with files.changing() as connection:
        job = _pending(connection, job_id)
        if job.kind == "folder_access":
            approve_folder(connection, owners_project(files, connection, job.project_id), job.path or "")
            jobs.finish(connection, job_id, "done")
        else:
            jobs.advance(connection, job_id, "queued")
    return awaited(files, job_id) if job.change else current(files, job_id)


def decline(files: Files, job_id: str) -> JobReply:
    with files.changing() as connection:
        jobs.finish(connection, _pending(connection, job_id).id, "declined", "The owner declined it.")
    return current(files, job_id)


def cancel(files: Files, job_id: str) -> JobReply:
    with files.changing() as connection:
        job = jobs.get(connection, job_id)
        if job.finished_at:
            raise Conflict("This job has ended already.")
        stopping.stop(files, connection, job, Cause.STOPPED)
    stopping.wait_for_commands(files)
    return current(files, job_id)


def undo(files: Files, job_id: str) -> JobReply:
    """The owner needs no grant, and can undo while paused."""
    with files.changing() as connection:
        undone = jobs.get(connection, job_id)
        shared = undone.model_dump(include={"project_id", "task_id"})
        draft = Draft(**shared, by=OWNER, request_id=str(uuid4()), fingerprint="", kind="restore")
        fill_undoing(draft, owners_project(files, connection, undone.project_id), undone)
        undoing = jobs.insert(connection, draft, "queued", automatic=False)
    return awaited(files, undoing)


def clear_history(files: Files, project_id: str | None) -> Cleared:
    with files.changing() as connection:
        cleared = jobs.clear(connection, "project_id = coalesce(%s, project_id)", project_id)
        journal.drop_unused(connection)
    return Cleared(cleared=cleared)


def _pending(connection: Connection, job_id: str) -> Job:
    job = jobs.get(connection, job_id)
    if job.state != "pending":
        raise Conflict(Cause.NOT_PENDING)
    return job
