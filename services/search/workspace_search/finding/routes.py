"""Search."""

from fastapi import APIRouter

from ai_workspace.api.documents import SearchDocuments, SearchResults
from workspace_search.finding.service import Finder


def finding_routes(finder: Finder) -> APIRouter:
    router = APIRouter()

    @router.post("/search")
    def search(request: SearchDocuments) -> SearchResults:
        return finder.search(request)

    return router
