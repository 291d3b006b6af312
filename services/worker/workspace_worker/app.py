"""The worker's small internal API."""

from fastapi import FastAPI

from ai_workspace.api import base
from ai_workspace.api.client_documents import FETCH_CLIENT_DOCUMENT, ClientDocument, DocumentAddress
from ai_workspace.api.memory import Acting
from ai_workspace.api.runs import GET_RUN, LIST_RUNS, START_RUN, AboutRun, ListRuns, RunList, RunReply, StartRun
from ai_workspace.api.sync import LIST_BACKUPS, BackupList
from ai_workspace.common.server.app import create_internal_app
from ai_workspace.common.server.operations import serve
from workspace_worker import client_documents
from workspace_worker.backup.folder import backups_in
from workspace_worker.health import worker_status
from workspace_worker.runs import store
from workspace_worker.runs.service import Runs
from workspace_worker.sync.routes import sync_router


def create_worker_api(runs: Runs) -> FastAPI:
    settings = runs.settings
    app = create_internal_app("worker", settings.internal_secret, lambda: worker_status(runs))
    app.include_router(sync_router(settings, runs.pool))

    @serve(app.router, START_RUN)
    def start_run(call: Acting[StartRun]) -> RunReply:
        return runs.start(call.request.kind)

    @serve(app.router, LIST_RUNS)
    def list_runs(call: Acting[ListRuns]) -> RunList:
        with runs.pool.connection() as connection:
            return RunList(results=store.recent(connection, call.request))

    @serve(app.router, GET_RUN)
    def get_run(call: Acting[AboutRun]) -> RunReply:
        with runs.pool.connection() as connection:
            return store.get(connection, call.request.run_id)

    @serve(app.router, LIST_BACKUPS)
    def list_backups(call: Acting[base.Request]) -> BackupList:
        return BackupList(
            results=backups_in(settings.backups), folder=settings.backups_host_path or str(settings.backups)
        )

    @serve(app.router, FETCH_CLIENT_DOCUMENT)
    def fetch_client_document(call: Acting[DocumentAddress]) -> ClientDocument:
        return client_documents.fetch(call.request.url)

    return app
