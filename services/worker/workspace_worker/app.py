"""The worker's small internal API."""

from typing import Annotated

import redis
from fastapi import FastAPI, Query

from ai_workspace.contracts.health import Condition, ServiceStatus
from ai_workspace.contracts.runs import ListRuns, RunList, RunReply, StartRun
from ai_workspace.server.app import create_internal_app
from ai_workspace.server.queue import broker_url
from workspace_worker.runs import store
from workspace_worker.runs.service import Runs


def create_worker_api(runs: Runs) -> FastAPI:
    app = create_internal_app("worker", runs.settings.internal_secret, lambda: _status(runs))

    @app.post("/runs", status_code=202)
    def start_run(request: StartRun) -> RunReply:
        return runs.start(request.kind)

    @app.get("/runs")
    def list_runs(request: Annotated[ListRuns, Query()]) -> RunList:
        with runs.pool.connection() as connection:
            return RunList(results=store.recent(connection, request))

    @app.get("/runs/{run_id}")
    def get_run(run_id: str) -> RunReply:
        with runs.pool.connection() as connection:
            return store.get(connection, run_id)

    return app


def _status(runs: Runs) -> ServiceStatus:
    with runs.pool.connection() as connection:
        last = store.last_finished(connection)
    zone = runs.settings.time_zone
    return ServiceStatus(
        components={"redis": _redis(runs)},
        facts={
            f"last_{run.kind}": run.finished_at.astimezone(zone).isoformat(timespec="seconds")
            for run in last
            if run.finished_at
        },
        warnings=[f"The last {run.kind} run failed (run {run.id})." for run in last if run.state == "failed"],
    )


def _redis(runs: Runs) -> Condition:
    try:
        with redis.Redis.from_url(broker_url(runs.settings), socket_timeout=1, socket_connect_timeout=1) as broker:
            broker.ping()
    except redis.RedisError:
        return "unavailable"
    return "ok"
