"""The state of the index."""

from fastapi import APIRouter

from ai_workspace.api.documents import (
    AcceptRoot,
    ExplainFile,
    Explanations,
    IndexState,
    ListSkipped,
    SkippedFiles,
)
from ai_workspace.api.scans import Scan
from workspace_search.context import Context
from workspace_search.progress import service
from workspace_search.progress.explain import explain
from workspace_search.scanning.scanner import Scanner


def progress_routes(context: Context, scanner: Scanner) -> APIRouter:
    router = APIRouter(prefix="/index")

    @router.get("")
    def index_state() -> IndexState:
        return service.index_state(context)

    @router.post("/skipped")
    def skipped_files(request: ListSkipped) -> SkippedFiles:
        return service.skipped_files(context, request)

    @router.post("/explain")
    def explain_file(request: ExplainFile) -> Explanations:
        return explain(context, request.path)

    @router.post("/accept")
    def accept_root(request: AcceptRoot) -> Scan:
        service.accept_root(context, request.label)
        return scanner.request()

    return router
