"""The state of the index."""

from fastapi import APIRouter

from ai_workspace.api import base
from ai_workspace.api.documents import (
    ACCEPT_ROOT,
    EXPLAIN_FILE,
    INDEX_STATE,
    SKIPPED_FILES,
    AcceptRoot,
    ExplainFile,
    Explanations,
    IndexState,
    ListSkipped,
    SkippedFiles,
)
from ai_workspace.api.memory import Acting
from ai_workspace.api.scans import Scan
from ai_workspace.common.server.operations import serve
from workspace_search.context import Context
from workspace_search.progress import service
from workspace_search.progress.explain import explain
from workspace_search.scanning.scanner import Scanner


def progress_routes(context: Context, scanner: Scanner) -> APIRouter:
    router = APIRouter()

    @serve(router, INDEX_STATE)
    def index_state(call: Acting[base.Request]) -> IndexState:
        return service.index_state(context)

    @serve(router, SKIPPED_FILES)
    def skipped_files(call: Acting[ListSkipped]) -> SkippedFiles:
        return service.skipped_files(context, call.request)

    @serve(router, EXPLAIN_FILE)
    def explain_file(call: Acting[ExplainFile]) -> Explanations:
        return explain(context, call.request.path)

    @serve(router, ACCEPT_ROOT)
    def accept_root(call: Acting[AcceptRoot]) -> Scan:
        service.accept_root(context, call.request.label)
        return scanner.request()

    return router
