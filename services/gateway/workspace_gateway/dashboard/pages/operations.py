"""Health, runs, Git sync and backups."""

import asyncio

from fastapi import Request, Response

from ai_workspace.api.base import parse
from ai_workspace.api.runs import ListRuns, StartRun
from ai_workspace.api.sync import BindRemote
from ai_workspace.common.client import Json
from ai_workspace.common.errors import HubError
from workspace_gateway.access import Call
from workspace_gateway.access.browser import Fields, Owner
from workspace_gateway.dashboard.page import attempt, page_router
from workspace_gateway.dashboard.rendering import redirect, render
from workspace_gateway.health.service import health

router = page_router()

_RUNS = 12


@router.get("/operations")
async def operations(request: Request, call: Owner) -> Response:
    return await _page(request, call, typed={})


@router.get("/live/runs")
async def live_runs(request: Request, call: Owner) -> Response:
    return render(request, "live/runs.html", runs=await _recent_runs(call))


@router.post("/operations/runs")
async def start_run(call: Owner, form: Fields) -> Response:
    await call.hub.worker.post("/runs", parse(StartRun, {"kind": form.get("kind")}))
    return redirect("/operations", "started")


@router.post("/operations/sync/bind")
async def bind_remote(request: Request, call: Owner, form: Fields) -> Response:
    remote = form.get("remote", "")
    is_address = ":" in remote or remote.startswith("/")
    fields = {
        "remote" if is_address else "github": remote,
        "confirm_private": "confirm_private" in form,
        "token": form.get("token"),
        "username": form.get("username"),
    }
    try:
        await call.hub.worker.post("/sync/bind", parse(BindRemote, fields))
    except HubError as error:
        return await _page(request, call, form, error)
    return redirect("/operations", "bound")


@router.post("/operations/sync/unbind")
async def unbind_remote(call: Owner) -> Response:
    await call.hub.worker.post("/sync/unbind")
    return redirect("/operations", "updated")


@router.post("/operations/sync/resolve")
async def resolve_conflicts(call: Owner) -> Response:
    await call.hub.worker.post("/sync/resolve")
    await call.hub.worker.post("/runs", StartRun(kind="sync"))
    return redirect("/operations", "started")


async def _page(request: Request, call: Call, typed: dict[str, str], error: HubError | None = None) -> Response:
    worker = call.hub.worker
    state, runs, sync, backups = await asyncio.gather(
        health(call.hub), _recent_runs(call), attempt(worker.get("/sync")), attempt(worker.get("/backups"))
    )
    return render(
        request, "operations.html", health=state, runs=runs, sync=sync, backups=backups, typed=typed, error=error
    )


async def _recent_runs(call: Call) -> Json | HubError:
    return await attempt(call.hub.worker.get("/runs", ListRuns(limit=_RUNS)))
