"""The approval queue, job history, tasks and grants."""

import asyncio
from typing import Annotated, Literal

from fastapi import Query, Request, Response

from ai_workspace.api import approvals as owner
from ai_workspace.api.errors import HubError
from ai_workspace.api.file_tools import TASKS_LIST
from ai_workspace.api.jobs import Diff, JobView, TaskStatus
from ai_workspace.api.projects import Offset, Uuid
from ai_workspace.common.client import Json
from workspace_gateway.api.calls import ask
from workspace_gateway.auth.caller import Call
from workspace_gateway.dashboard.paging import PageNumber, Paging
from workspace_gateway.web.browser import Fields, Owner
from workspace_gateway.web.page import attempt, page_router
from workspace_gateway.web.rendering import here, redirect, render

router = page_router()

_DECISIONS = {
    "approve": owner.APPROVE_JOB,
    "decline": owner.DECLINE_JOB,
    "cancel": owner.CANCEL_JOB,
    "undo": owner.UNDO_JOB,
}
_STATUSES: tuple[TaskStatus, ...] = ("todo", "running", "blocked", "done")


@router.get("/files")
async def approvals(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    paging = Paging(page, size=10)
    pending, active = await asyncio.gather(
        attempt(ask(call, owner.LIST_JOBS, state="pending", **paging.window)),
        attempt(ask(call, owner.LIST_JOBS, state="active")),
    )
    listed = [] if isinstance(pending, HubError) else pending.results
    diffs = await asyncio.gather(*(_diff(call, job) for job in listed))
    return await _page(request, call, "approvals", pending=pending, diffs=diffs, active=active, paging=paging)


@router.get("/live/approvals")
async def live_approvals(request: Request, call: Owner, shown: int) -> Response:
    """The queue itself never moves under the owner's finger."""
    pending = await attempt(ask(call, owner.LIST_JOBS, state="pending", limit=1))
    return render(request, "live/approvals.html", pending=pending, shown=shown)


@router.get("/files/history")
async def job_history(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    paging = Paging(page)
    jobs = await attempt(ask(call, owner.LIST_JOBS, state="finished", **paging.window))
    return await _page(request, call, "history", jobs=jobs, paging=paging)


@router.get("/files/tasks")
async def task_board(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    paging = Paging(page, size=15)
    asked = (attempt(ask(call, TASKS_LIST, status=each, **paging.window)) for each in _STATUSES)
    columns = dict(zip(_STATUSES, await asyncio.gather(*asked), strict=True))
    return await _page(request, call, "tasks", columns=columns, paging=paging)


@router.get("/files/projects")
async def project_grants(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    return await _page(request, call, "projects", paging=Paging(page, size=20))


@router.get("/files/jobs/{job_id}")
async def job_page(request: Request, call: Owner, job_id: Uuid, offset: Annotated[Offset, Query()] = 0) -> Response:
    job = await ask(call, owner.GET_JOB, jobId=job_id)
    return await _page(request, call, "job", job=job, diff=await _diff(call, job, offset))


@router.get("/live/jobs/{job_id}")
async def live_job(request: Request, call: Owner, job_id: Uuid) -> Response:
    return render(request, "live/job.html", job=await ask(call, owner.GET_JOB, jobId=job_id))


@router.post("/files/jobs/{job_id}/{decision}")
async def decide_job(
    request: Request, call: Owner, job_id: Uuid, decision: Literal["approve", "decline", "cancel", "undo"]
) -> Response:
    job = await ask(call, _DECISIONS[decision], jobId=job_id)
    if job.state == "declined":
        return redirect(here(request), "declined")
    if job.state == "done":
        return redirect(here(request), "undone" if decision == "undo" else "approved")
    return redirect(f"/files/jobs/{job.id}")


@router.post("/files/history/clear")
async def clear_job_history(call: Owner) -> Response:
    await ask(call, owner.CLEAR_JOBS)
    return redirect("/files/history", "updated")


@router.post("/files/pause")
async def pause_switch(request: Request, call: Owner, form: Fields) -> Response:
    await ask(call, owner.PAUSE_FILES, paused=form.get("paused"))
    return redirect(here(request))


@router.post("/files/projects/{project_id}")
async def save_grants(request: Request, call: Owner, project_id: Uuid, form: Fields) -> Response:
    fields: Json = {"connected": form.get("connected")}
    if "connected" not in form:
        folders = (
            [""] if "whole" in form else [line.strip() for line in form.get("folders", "").split("\n") if line.strip()]
        )
        fields = {"writable": "writable" in form, "approval_mode": form.get("mode"), "approved_folders": folders}
    try:
        await ask(call, owner.GRANT_PROJECT, projectId=project_id, **fields)
    except HubError as error:
        typed = {project_id: fields} if "connected" not in form else {}
        return await _page(request, call, "projects", paging=Paging(1, size=10_000), typed=typed, error=error)
    return redirect("/files/projects", "updated")


async def _diff(call: Call, job: JobView, offset: int = 0) -> Diff | HubError | None:
    if job.kind in ("command", "folder_access"):
        return None
    return await attempt(ask(call, owner.GET_JOB_DIFF, jobId=job.id, offset=offset))


async def _page(request: Request, call: Call, tab: str, *, error: HubError | None = None, **values: object) -> Response:
    projects = await attempt(ask(call, owner.LIST_PROJECTS))
    return render(request, f"files/{tab}.html", tab=tab, projects=projects, error=error, form_targets=(), **values)
