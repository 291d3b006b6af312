"""Admits what agents propose: once for each request, and only within the grants."""

from collections.abc import Callable
from typing import TypeVar

from ai_workspace.api.causes import Cause
from ai_workspace.api.errors import Conflict, InvalidRequest, NotAllowed, NotFound, Unavailable
from ai_workspace.api.jobs import JobKind, JobReply, PathProposal, Proposal, RestoreFile, RunCommand
from ai_workspace.common.server.database import Connection
from workspace_files.changes.plans import Plan
from workspace_files.context import Files
from workspace_files.disk import writing
from workspace_files.disk.change import Change
from workspace_files.disk.paths import file_path, folder_path
from workspace_files.disk.tree import hash_of
from workspace_files.jobs.waiting import awaited_by_agent
from workspace_files.projects.project import Project
from workspace_files.projects.service import open_project
from workspace_files.store import jobs, journal, tasks
from workspace_files.store.jobs import Draft, Job
from workspace_files.text.masking import refuse_masks

ProposalT = TypeVar("ProposalT", bound=Proposal)
# Fills in the draft, and returns the contents that the journal must keep.
Prepare = Callable[[Project, Draft], list[bytes]]

_MAX_UNFINISHED = 200


def propose_change(
    kind: JobKind, plan: Callable[[Project, ProposalT], Plan], files: Files, by: str, request: ProposalT
) -> JobReply:
    def prepare(project: Project, draft: Draft) -> list[bytes]:
        planned = plan(project, request)
        writing.check(project.tree, planned.change)
        assert isinstance(request, PathProposal)
        draft.change, draft.path = planned.change, file_path(request.path)
        draft.destination = next((each for each in planned.change.paths if each != draft.path), None)
        return planned.contents

    return _propose(files, by, kind, request, prepare)


def propose_restore(files: Files, by: str, request: RestoreFile) -> JobReply:
    def prepare(project: Project, draft: Draft) -> list[bytes]:
        with files.pool.connection() as connection:
            undone = jobs.get(connection, request.job_id)
        if undone.project_id != request.project_id:
            raise NotFound("This project has no such job.", field="jobId")
        for path in undone.change.paths if undone.change else ():
            project.approved(path, "jobId")
        fill_undoing(draft, project, undone)
        return []

    return _propose(files, by, "restore", request, prepare)


def propose_command(files: Files, by: str, request: RunCommand) -> JobReply:
    def prepare(_: Project, draft: Draft) -> list[bytes]:
        if (condition := files.runner.condition()) == "unavailable":
            raise Unavailable.service("runner")
        if condition == "unsupported":
            raise NotAllowed(Cause.CANNOT_CONFINE)
        refuse_masks(request.command, field="command")
        draft.command, draft.confined = request.command, condition == "confined"
        return []

    return _propose(files, by, "command", request, prepare)


def request_folder(files: Files, by: str, request: PathProposal) -> JobReply:
    def prepare(_: Project, draft: Draft) -> list[bytes]:
        # Whether it exists is for the owner to see: the agent may not list its parent.
        draft.path = folder_path(request.path)
        return []

    return _propose(files, by, "folder_access", request, prepare)


def fill_undoing(draft: Draft, project: Project, undone: Job) -> None:
    if undone.change is None or undone.state != "done":
        raise InvalidRequest("Only a change to a file that is done can be undone. Commands cannot.", field="jobId")
    if undone.cleared:
        raise NotFound(journal.FORGOTTEN, field="jobId")
    change: Change = undone.change.inverse()
    try:
        writing.check(project.tree, change)
    except Conflict:
        raise Conflict(Cause.CHANGED_SINCE_JOB) from None
    draft.change, draft.path, draft.destination, draft.restores = change, change.path, change.destination, undone.id


def _propose(files: Files, by: str, kind: JobKind, request: Proposal, prepare: Prepare) -> JobReply:
    fingerprint = hash_of(f"{kind} {request.model_dump_json(exclude_defaults=True)}".encode())
    known = request.model_dump(include={"project_id", "task_id", "request_id"}, by_alias=False)
    draft = Draft(**known, by=by, fingerprint=fingerprint, kind=kind)
    try:
        job_id = _admit(files, draft, prepare)
    except (Conflict, NotFound):
        # A retry that arrives while the first try is being carried out finds the file changed.
        with files.pool.connection() as connection:
            if not (earlier := _earlier(connection, draft)):
                raise
        job_id = earlier.id
    return awaited_by_agent(files, job_id)


def _admit(files: Files, draft: Draft, prepare: Prepare) -> str:
    with files.pool.connection() as connection:
        if earlier := _earlier(connection, draft):
            return earlier.id
        project = _permitted(files, connection, draft)
    # This can be slow, so it is done outside the turn, and the grants are looked at again after it.
    contents = prepare(project, draft)
    with files.changing() as connection:
        if earlier := _earlier(connection, draft):
            return earlier.id
        project = _permitted(files, connection, draft)
        automatic = project.runs_unasked(draft.kind)
        if automatic and draft.confined is False:
            raise NotAllowed(
                "This server cannot confine commands, so none runs automatically. "
                "The owner can choose another approval mode, and approve each one."
            )
        if len(jobs.unfinished(connection, draft.project_id)) >= _MAX_UNFINISHED:
            raise Conflict(f"{_MAX_UNFINISHED} jobs are waiting in this project. Ask the owner to go through them.")
        journal.keep(connection, contents)
        return jobs.insert(connection, draft, "queued" if automatic else "pending", automatic=automatic)


def _earlier(connection: Connection, draft: Draft) -> Job | None:
    earlier = jobs.requested(connection, draft.by, draft.request_id)
    if earlier and earlier.fingerprint != draft.fingerprint:
        raise Conflict("This requestId was used for another request. Send a new one.", field="requestId")
    return earlier


def _permitted(files: Files, connection: Connection, draft: Draft) -> Project:
    project = open_project(files, connection, draft.project_id)
    if draft.task_id and tasks.get(connection, draft.task_id).project_id != draft.project_id:
        raise NotFound("This project has no such task.", field="taskId")
    if draft.kind != "folder_access":
        project.require_writable()
        for path in filter(None, (draft.path, draft.destination)):
            project.approved(path)
    return project
