"""The internal API: a route for each tool, and the owner's."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel

from ai_workspace.api import jobs as shapes
from ai_workspace.api import projects as reads
from ai_workspace.api.base import Request, parse
from ai_workspace.api.office import EditDocument
from ai_workspace.common.client import Json
from workspace_files.changes import plans
from workspace_files.context import Files
from workspace_files.jobs import proposals
from workspace_files.jobs import service as jobs
from workspace_files.jobs.proposals import propose_change
from workspace_files.jobs.waiting import current
from workspace_files.projects import service as projects
from workspace_files.reading import service as reading
from workspace_files.reading.search import search_files
from workspace_files.sharing import Shares
from workspace_files.tasks import service as tasks

_READS: dict[str, tuple[type[BaseModel], Callable[[Files, Any], BaseModel]]] = {
    "projects_list": (Request, lambda files, _: projects.list_projects(files)),
    "files_list": (reads.ListFiles, reading.list_files),
    "file_read": (reads.ReadFile, reading.read_file),
    "files_read_batch": (reads.ReadFiles, reading.read_files),
    "files_search": (reads.SearchFiles, search_files),
    "image_preview": (reads.AtPath, reading.preview_image),
    "job_get": (shapes.AboutJob, jobs.get_job),
    "file_diff": (shapes.ReadDiff, jobs.read_diff),
    "tasks_list": (shapes.ListTasks, tasks.list_tasks),
}
# These are also told who asks.
_WRITES: dict[str, tuple[type[BaseModel], Callable[[Files, str, Any], BaseModel]]] = {
    "folder_access_request": (shapes.PathProposal, proposals.request_folder),
    "file_propose": (shapes.WriteFile, partial(propose_change, "write", plans.write)),
    "file_patch": (shapes.PatchFile, partial(propose_change, "patch", plans.patch)),
    "file_delete": (shapes.DeleteFile, partial(propose_change, "delete", plans.delete)),
    "folder_create": (shapes.PathProposal, partial(propose_change, "folder_create", plans.create_folder)),
    "file_move": (shapes.TransferFile, partial(propose_change, "move", plans.move)),
    "file_copy": (shapes.TransferFile, partial(propose_change, "copy", plans.copy)),
    "document_edit": (EditDocument, partial(propose_change, "document_edit", plans.edit_document)),
    "file_restore": (shapes.RestoreFile, proposals.propose_restore),
    "command_propose": (shapes.RunCommand, proposals.propose_command),
    "task_create": (shapes.CreateTask, tasks.create_task),
    "task_update": (shapes.UpdateTask, tasks.update_task),
}
_DECISIONS = {"approve": jobs.approve, "decline": jobs.decline, "cancel": jobs.cancel, "undo": jobs.undo}


class _ToolCall(BaseModel):
    by: str
    request: Json


def tool_routes(files: Files) -> APIRouter:
    router, shares = APIRouter(), Shares()

    @router.post("/tools/{name}")
    async def call_tool(name: str, call: _ToolCall) -> Any:
        return await shares.run(call.by, partial(answer, name, call))

    def answer(name: str, call: _ToolCall) -> BaseModel:
        if name in _READS:
            shape, read = _READS[name]
            return read(files, parse(shape, call.request))
        shape, write = _WRITES[name]
        return write(files, call.by, parse(shape, call.request))

    return router


def owner_routes(files: Files) -> APIRouter:
    router = APIRouter()

    @router.get("/projects")
    def list_projects() -> reads.Projects:
        return projects.list_projects(files, for_owner=True)

    @router.post("/projects/{project_id}")
    def grant(project_id: str, wanted: reads.Grants) -> reads.ProjectReply:
        return projects.grant(files, project_id, wanted)

    @router.post("/pause")
    def pause(request: reads.Pause) -> reads.Paused:
        return projects.pause(files, request.paused)

    @router.get("/jobs")
    def list_jobs(wanted: Annotated[shapes.ListJobs, Query()]) -> shapes.Jobs:
        return jobs.list_jobs(files, wanted)

    @router.post("/jobs/clear")
    def clear_history(request: shapes.ClearJobs) -> shapes.Cleared:
        return jobs.clear_history(files, request.project_id)

    @router.get("/jobs/{job_id}")
    def get_job(job_id: str) -> shapes.JobReply:
        return current(files, job_id)

    @router.get("/jobs/{job_id}/diff")
    def get_diff(job_id: str, offset: int) -> shapes.Diff:
        return jobs.owners_diff(files, job_id, offset)

    @router.post("/jobs/{job_id}/{decision}")
    def decide(job_id: str, decision: str) -> shapes.JobReply:
        return _DECISIONS[decision](files, job_id)

    return router
