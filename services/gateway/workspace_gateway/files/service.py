"""Calls to the files service, for the tools, the routes and the pages."""

from typing import Literal

from pydantic import BaseModel

from ai_workspace.api.jobs import ClearJobs, DiffRange, ListJobs
from ai_workspace.api.projects import Grants, Pause
from ai_workspace.common.client import Json
from ai_workspace.common.errors import NotFound
from workspace_gateway.access import Call
from workspace_gateway.upstream import Upstream

Decision = Literal["approve", "decline", "cancel", "undo"]

# A document is extracted or edited on the spot, and then the call waits for its job.
_SECONDS = 58


async def call_tool(name: str, call: Call, request: BaseModel) -> Json:
    body = {"by": call.caller.name, "request": request.model_dump(mode="json", exclude_unset=True)}
    return await _if_on(call.hub.file_tools).post(f"/tools/{name}", body, timeout=_SECONDS)


async def projects(call: Call) -> Json:
    return await _files(call).get("/projects")


async def grant(call: Call, project_id: str, grants: Grants) -> Json:
    return await _files(call).post(f"/projects/{project_id}", grants)


async def pause(call: Call, request: Pause) -> Json:
    return await _files(call).post("/pause", request)


async def jobs(call: Call, request: ListJobs) -> Json:
    return await _files(call).get("/jobs", request)


async def job(call: Call, job_id: str) -> Json:
    return await _files(call).get(f"/jobs/{job_id}")


async def diff(call: Call, job_id: str, part: DiffRange) -> Json:
    return await _files(call).get(f"/jobs/{job_id}/diff", part, timeout=_SECONDS)


async def decide(call: Call, job_id: str, decision: Decision) -> Json:
    return await _files(call).post(f"/jobs/{job_id}/{decision}", timeout=_SECONDS)


async def clear_history(call: Call, request: ClearJobs) -> Json:
    return await _files(call).post("/jobs/clear", request, timeout=_SECONDS)


def _files(call: Call) -> Upstream:
    return _if_on(call.hub.files)


def _if_on(files: Upstream | None) -> Upstream:
    if not files:
        raise NotFound("The files service is off. The owner turns it on with AIW_PROJECTS: see docs/files.md.")
    return files
