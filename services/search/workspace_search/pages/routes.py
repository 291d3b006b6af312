"""Pages as images."""

from fastapi import APIRouter

from ai_workspace.api.memory import Acting
from ai_workspace.api.pages import VIEW_PAGE, PageImage, ViewPage
from ai_workspace.common.server.operations import serve
from workspace_search.pages.service import Pages
from workspace_search.reading.failures import with_status


def page_routes(pages: Pages) -> APIRouter:
    router = APIRouter()

    @serve(router, VIEW_PAGE)
    def view(call: Acting[ViewPage]) -> PageImage:
        with with_status():
            return pages.view(call.request)

    return router
