from typing import Annotated

from fastapi import APIRouter, Query

from ai_workspace.api.jobs import Cleared, ClearJobs, Diff, DiffRange, JobReply, Jobs, ListJobs
from ai_workspace.api.projects import Grants, Pause, Paused, ProjectReply, Projects, Uuid
from ai_workspace.common.client import Json
from workspace_gateway.access import Call, needs, needs_owner
from workspace_gateway.files import service
from workspace_gateway.files.tools import REPLIES, TOOLS
from workspace_gateway.mcp.tool import Tool

router = APIRouter(tags=["files"])
Owner = Annotated[Call, needs_owner()]


@router.get("/projects", response_model=Projects)
async def list_projects(call: Owner) -> Json:
    """Owner only. Every project with its grants, disconnected ones too."""
    return await service.projects(call)


@router.patch("/projects/{project_id}", response_model=ProjectReply)
async def grant_project(call: Owner, project_id: Uuid, grants: Grants) -> Json:
    """Owner only. Withdrawing a grant cancels the project's waiting jobs and stops its command."""
    return await service.grant(call, project_id, grants)


@router.put("/pause", response_model=Paused)
async def pause_files(call: Owner, request: Pause) -> Json:
    """Owner only. While paused, agents read and change nothing. Waiting jobs are cancelled and commands stopped."""
    return await service.pause(call, request)


@router.get("/jobs", response_model=Jobs)
async def list_jobs(call: Owner, request: Annotated[ListJobs, Query()]) -> Json:
    """Owner only. `state=pending` is the approval queue."""
    return await service.jobs(call, request)


@router.delete("/jobs", response_model=Cleared)
async def clear_jobs(call: Owner, request: Annotated[ClearJobs, Query()]) -> Json:
    """Owner only. Clears finished jobs with their output and journal, so they can no longer be undone."""
    return await service.clear_history(call, request)


@router.get("/jobs/{job_id}", response_model=JobReply)
async def get_job(call: Owner, job_id: Uuid) -> Json:
    """Owner only. A job, with its output so far."""
    return await service.job(call, job_id)


@router.get("/jobs/{job_id}/diff", response_model=Diff)
async def get_job_diff(call: Owner, job_id: Uuid, part: Annotated[DiffRange, Query()]) -> Json:
    """Owner only. The diff of a job's change, whatever the grants are now."""
    return await service.diff(call, job_id, part)


def _add_decision(decision: service.Decision, description: str) -> None:
    @router.post(
        f"/jobs/{{job_id}}/{decision}", name=f"{decision}_job", description=description, response_model=JobReply
    )
    async def decide(call: Owner, job_id: Uuid) -> Json:
        return await service.decide(call, job_id, decision)


def _add_twin(tool: Tool) -> None:
    async def twin(call: Call, request: object) -> Json:
        return await tool.run(call, request)

    assert tool.scope
    twin.__annotations__ |= {"call": Annotated[Call, needs(tool.scope)], "request": tool.request}
    router.post(f"/files/{tool.name}", name=tool.name, description=tool.description, response_model=REPLIES[tool.name])(
        twin
    )


_add_decision("approve", "Owner only. Queues a pending job.")
_add_decision("decline", "Owner only. Ends a pending job.")
_add_decision("cancel", "Owner only. Ends a waiting job, or stops a running command.")
_add_decision("undo", "Owner only. Undoes a change at once, unless the file has changed since. Gives the new job.")
for _tool in TOOLS:
    _add_twin(_tool)
