"""Search."""

from fastapi import APIRouter

from ai_workspace.api.documents import SEARCH_DOCUMENTS, SearchDocuments, SearchResults
from ai_workspace.api.memory import Acting
from ai_workspace.common.server.operations import serve
from workspace_search.finding.service import Finder


def finding_routes(finder: Finder) -> APIRouter:
    router = APIRouter()

    @serve(router, SEARCH_DOCUMENTS)
    def search(call: Acting[SearchDocuments]) -> SearchResults:
        return finder.search(call.request)

    return router
