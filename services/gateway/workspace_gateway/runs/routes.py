from typing import Annotated

from fastapi import APIRouter, Query

from ai_workspace.api.base import Id
from ai_workspace.api.runs import ListRuns, RunList, RunReply, StartRun
from ai_workspace.common.client import Json
from workspace_gateway.access import Call, needs

router = APIRouter(tags=["runs"])
Admin = Annotated[Call, needs("admin")]


@router.post("/runs", status_code=202, response_model=RunReply)
async def start_run(call: Admin, request: StartRun) -> Json:
    """Queues a run. If one of that kind is already waiting, this is that run."""
    return await call.hub.worker.post("/runs", request)


@router.get("/runs", response_model=RunList)
async def list_runs(call: Admin, request: Annotated[ListRuns, Query()]) -> Json:
    """Recent runs, newest first."""
    return await call.hub.worker.get("/runs", request)


@router.get("/runs/{run_id}", response_model=RunReply)
async def get_run(call: Admin, run_id: Id) -> Json:
    """An `index` run is done when every file present at its start is searchable or listed as skipped."""
    return await call.hub.worker.get(f"/runs/{run_id}")
