"""Background runs."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from ai_workspace.api.base import Reply, Request

RunKind = Literal["tick", "index", "sync", "restore", "backup", "verify"]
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
