"""Search."""

from fastapi import APIRouter

from ai_workspace.api.documents import SEARCH_DOCUMENTS, SearchDocuments, SearchResults
from ai_workspace.api.memory import Acting
from ai_workspace.common.server.operations import serve
from workspace_search.context import Context
from workspace_search.finding.service import Finder
from workspace_search.hits import service


def search_routes(context: Context, finder: Finder) -> APIRouter:
    router = APIRouter()

    @serve(router, SEARCH_DOCUMENTS)
    def search(call: Acting[SearchDocuments]) -> SearchResults:
        return service.search(context, finder, call.request)

    return router
