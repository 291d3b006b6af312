"""Listings."""

from fastapi import APIRouter

from ai_workspace.api.folders import BROWSE_FOLDER, Browse, Listing
from ai_workspace.api.memory import Acting
from ai_workspace.common.server.operations import serve
from workspace_search.browsing.service import browse
from workspace_search.context import Context


def browsing_routes(context: Context) -> APIRouter:
    router = APIRouter()

    @serve(router, BROWSE_FOLDER)
    def list_folder(call: Acting[Browse]) -> Listing:
        return browse(context, call.request)

    return router
