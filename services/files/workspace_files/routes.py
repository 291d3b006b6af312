"""The internal API: a route for each tool, and the owner's."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel

from ai_workspace.api import approvals as owner
from ai_workspace.api import file_tools as tools
from ai_workspace.api.memory import Acting
from ai_workspace.api.operation import Operation
from ai_workspace.api.projects import Grants
from ai_workspace.common.server.operations import encoded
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

_ANSWERS: dict[Operation[Any, Any], Callable[[Files, Any], BaseModel]] = {
    tools.PROJECTS_LIST: lambda files, _: projects.list_projects(files),
    tools.FILES_LIST: reading.list_files,
    tools.FILE_READ: reading.read_file,
    tools.FILES_READ_BATCH: reading.read_files,
    tools.FILES_SEARCH: search_files,
    tools.IMAGE_PREVIEW: reading.preview_image,
    tools.JOB_GET: jobs.get_job,
    tools.FILE_DIFF: jobs.read_diff,
    tools.TASKS_LIST: tasks.list_tasks,
    owner.LIST_PROJECTS: lambda files, _: projects.list_projects(files, for_owner=True),
    owner.GRANT_PROJECT: lambda files, asked: projects.grant(
        files, asked.project_id, Grants(**asked.model_dump(exclude={"project_id"}))
    ),
    owner.PAUSE_FILES: lambda files, asked: projects.pause(files, asked.paused),
    owner.LIST_JOBS: jobs.list_jobs,
    owner.CLEAR_JOBS: lambda files, asked: jobs.clear_history(files, asked.project_id),
    owner.GET_JOB: lambda files, asked: current(files, asked.job_id),
    owner.GET_JOB_DIFF: lambda files, asked: jobs.owners_diff(files, asked.job_id, asked.offset),
    owner.APPROVE_JOB: lambda files, asked: jobs.approve(files, asked.job_id),
    owner.DECLINE_JOB: lambda files, asked: jobs.decline(files, asked.job_id),
    owner.CANCEL_JOB: lambda files, asked: jobs.cancel(files, asked.job_id),
    owner.UNDO_JOB: lambda files, asked: jobs.undo(files, asked.job_id),
}
# These are also told who asks.
_WRITES: dict[Operation[Any, Any], Callable[[Files, str, Any], BaseModel]] = {
    tools.FOLDER_ACCESS_REQUEST: proposals.request_folder,
    tools.FILE_PROPOSE: partial(propose_change, "write", plans.write),
    tools.FILE_PATCH: partial(propose_change, "patch", plans.patch),
    tools.FILE_DELETE: partial(propose_change, "delete", plans.delete),
    tools.FOLDER_CREATE: partial(propose_change, "folder_create", plans.create_folder),
    tools.FILE_MOVE: partial(propose_change, "move", plans.move),
    tools.FILE_COPY: partial(propose_change, "copy", plans.copy),
    tools.DOCUMENT_EDIT: lambda files, by, asked: propose_change(
        "document_edit", partial(plans.edit_document, files.documents), files, by, asked
    ),
    tools.FILE_RESTORE: proposals.propose_restore,
    tools.COMMAND_PROPOSE: proposals.propose_command,
    tools.TASK_CREATE: tasks.create_task,
    tools.TASK_UPDATE: tasks.update_task,
}


def file_routes(files: Files) -> APIRouter:
    router, shares = APIRouter(), Shares()

    def add(operation: Operation[Any, Any]) -> None:
        def answer(call: Acting[Any]) -> Response:
            if operation in _WRITES:
                return encoded(operation, _WRITES[operation](files, call.actor.name, call.request))
            return encoded(operation, _ANSWERS[operation](files, call.request))

        async def answer_in_turn(call: Acting[Any]) -> Response:
            return await shares.run(call.actor.name, partial(answer, call))

        endpoint = answer if operation.owner_only else answer_in_turn
        endpoint.__annotations__["call"] = Acting.__class_getitem__(operation.request)
        router.post(operation.path, name=operation.name)(endpoint)

    for operation in (*_ANSWERS, *_WRITES):
        add(operation)
    return router
