"""The worker's small internal API."""

from typing import Annotated

from fastapi import FastAPI, Query

from ai_workspace.api.runs import ListRuns, RunList, RunReply, StartRun
from ai_workspace.api.sync import BackupList
from ai_workspace.common.server.app import create_internal_app
from workspace_worker.backup.service import backups_in
from workspace_worker.health import worker_status
from workspace_worker.runs import store
from workspace_worker.runs.service import Runs
from workspace_worker.sync.routes import sync_router


def create_worker_api(runs: Runs) -> FastAPI:
    settings = runs.settings
    app = create_internal_app("worker", settings.internal_secret, lambda: worker_status(runs))
    app.include_router(sync_router(settings, runs.pool))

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

    @app.get("/backups")
    def list_backups() -> BackupList:
        return BackupList(
            results=backups_in(settings.backups), folder=settings.backups_host_path or str(settings.backups)
        )

    return app
