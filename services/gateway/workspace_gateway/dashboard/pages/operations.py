"""Health, runs, Git sync and backups."""

import asyncio

from fastapi import Request, Response

from ai_workspace.api.errors import HubError
from ai_workspace.api.runs import LIST_RUNS, START_RUN, RunList
from ai_workspace.api.sync import BIND_REMOTE, LIST_BACKUPS, RESOLVE_CONFLICTS, SYNC_STATUS, UNBIND_REMOTE
from workspace_gateway.api.calls import ask
from workspace_gateway.api.health import health
from workspace_gateway.auth.caller import Call
from workspace_gateway.web.browser import Fields, Owner
from workspace_gateway.web.page import attempt, page_router
from workspace_gateway.web.rendering import redirect, render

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
    await ask(call, START_RUN, kind=form.get("kind"))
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
        await ask(call, BIND_REMOTE, **fields)
    except HubError as error:
        return await _page(request, call, form, error)
    return redirect("/operations", "bound")


@router.post("/operations/sync/unbind")
async def unbind_remote(call: Owner) -> Response:
    await ask(call, UNBIND_REMOTE)
    return redirect("/operations", "updated")


@router.post("/operations/sync/resolve")
async def resolve_conflicts(call: Owner) -> Response:
    await ask(call, RESOLVE_CONFLICTS)
    await ask(call, START_RUN, kind="sync")
    return redirect("/operations", "started")


async def _page(request: Request, call: Call, typed: dict[str, str], error: HubError | None = None) -> Response:
    state, runs, sync, backups = await asyncio.gather(
        health(call.hub), _recent_runs(call), attempt(ask(call, SYNC_STATUS)), attempt(ask(call, LIST_BACKUPS))
    )
    return render(
        request, "operations.html", health=state, runs=runs, sync=sync, backups=backups, typed=typed, error=error
    )


async def _recent_runs(call: Call) -> RunList | HubError:
    return await attempt(ask(call, LIST_RUNS, limit=_RUNS))
