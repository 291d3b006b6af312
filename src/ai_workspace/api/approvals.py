"""What only the owner may ask of the files service: grants, and decisions on jobs."""

from ai_workspace.api import jobs, projects
from ai_workspace.api.base import Request
from ai_workspace.api.jobs import AboutJob, JobReply
from ai_workspace.api.operation import DEFAULT_SECONDS, Operation, ReplyT, RequestT


class GrantProject(projects.Grants):
    project_id: projects.Uuid


class JobDiff(jobs.DiffRange, AboutJob):
    pass


def _owners(
    name: str,
    route: str,
    request: type[RequestT],
    reply: type[ReplyT],
    description: str,
    timeout: float = DEFAULT_SECONDS,
) -> Operation[RequestT, ReplyT]:
    return Operation(
        name=name,
        service="files",
        scopes=("admin",),
        owner_only=True,
        route=route,
        request=request,
        reply=reply,
        timeout=timeout,
        description=f"Owner only. {description}",
    )


def _decision(word: str, description: str) -> Operation[AboutJob, JobReply]:
    return _owners(f"{word}_job", f"POST /jobs/{{job_id}}/{word}", AboutJob, JobReply, description, jobs.CALL_SECONDS)


LIST_PROJECTS = _owners(
    "list_projects",
    "GET /projects",
    Request,
    projects.Projects,
    "Every project with its grants, disconnected ones too.",
)
GRANT_PROJECT = _owners(
    "grant_project",
    "PATCH /projects/{project_id}",
    GrantProject,
    projects.ProjectReply,
    "Withdrawing a grant cancels the project's waiting jobs and stops its command.",
)
PAUSE_FILES = _owners(
    "pause_files",
    "PUT /pause",
    projects.Pause,
    projects.Paused,
    "While paused, agents read and change nothing. Waiting jobs are cancelled and commands stopped.",
)
LIST_JOBS = _owners("list_jobs", "GET /jobs", jobs.ListJobs, jobs.Jobs, "`state=pending` is the approval queue.")
CLEAR_JOBS = _owners(
    "clear_jobs",
    "DELETE /jobs",
    jobs.ClearJobs,
    jobs.Cleared,
    "Clears finished jobs with their output and journal, so they can no longer be undone.",
    jobs.CALL_SECONDS,
)
GET_JOB = _owners("get_job", "GET /jobs/{job_id}", AboutJob, JobReply, "A job, with its output so far.")
GET_JOB_DIFF = _owners(
    "get_job_diff",
    "GET /jobs/{job_id}/diff",
    JobDiff,
    jobs.Diff,
    "The diff of a job's change, whatever the grants are now.",
    jobs.CALL_SECONDS,
)
APPROVE_JOB = _decision("approve", "Queues a pending job.")
DECLINE_JOB = _decision("decline", "Ends a pending job.")
CANCEL_JOB = _decision("cancel", "Ends a waiting job, or stops a running command.")
UNDO_JOB = _decision("undo", "Undoes a change at once, unless the file has changed since. Gives the new job.")
