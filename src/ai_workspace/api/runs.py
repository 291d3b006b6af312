"""Background runs."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from ai_workspace.api.base import Id, Reply, Request
from ai_workspace.api.operation import Operation

RunKind = Literal["tick", "index", "embed", "sync", "restore", "backup", "verify"]
RunState = Literal["queued", "running", "done", "failed"]


class StartRun(Request):
    kind: RunKind


class ListRuns(Request):
    kind: RunKind | None = None
    limit: int = Field(20, ge=1, le=200)


class Run(BaseModel):
    id: str
    kind: RunKind
    state: RunState
    queued_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    counts: dict[str, int] = Field(description="What the run has done so far.")
    error: str | None


class RunReply(Run, Reply):
    pass


class RunList(Reply):
    results: list[Run]


class AboutRun(Request):
    run_id: Id


START_RUN = Operation(
    name="start_run",
    service="worker",
    scopes=("admin",),
    route="POST /runs",
    request=StartRun,
    reply=RunReply,
    status=202,
    description="Queues a run. If one of that kind is already waiting, this is that run.",
)

LIST_RUNS = Operation(
    name="list_runs",
    service="worker",
    scopes=("admin",),
    route="GET /runs",
    request=ListRuns,
    reply=RunList,
    description="Recent runs, newest first.",
)

GET_RUN = Operation(
    name="get_run",
    service="worker",
    scopes=("admin",),
    route="GET /runs/{run_id}",
    request=AboutRun,
    reply=RunReply,
    description=(
        "An `index` run is done when every file present at its start is searchable by words or listed as skipped, "
        "and an `embed` run when all that was stored before it can be found by meaning."
    ),
)
