"""Search."""

from fastapi import APIRouter

from ai_workspace.api.documents import SEARCH_DOCUMENTS, SearchDocuments, SearchResults
from ai_workspace.api.library import LIBRARY_SEARCH, FoundFiles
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

    @serve(router, LIBRARY_SEARCH)
    def search_for_a_page(call: Acting[SearchDocuments]) -> FoundFiles:
        found = service.search(context, finder, call.request)
        return FoundFiles(results=found.results, notices=found.coded_notices)

    return router
