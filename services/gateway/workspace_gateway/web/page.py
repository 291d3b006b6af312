"""What the routes of pages are made with."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

import psycopg
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from ai_workspace.api.errors import HubError, NotFound
from ai_workspace.common.server.failures import as_hub_error
from workspace_gateway.web.rendering import error_page, wants_page

T = TypeVar("T")


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except Exception as error:
                failure = as_hub_error(error)
                return error_page(request, failure, unsaved=await _typed_text(request) if failure.retryable else "")

        return handle_or_explain


async def _typed_text(request: Request) -> str:
    """When a service is down, the page with the form cannot be drawn again, and its text must not be lost."""
    form = await request.form()
    return str(form.get("text") or form.get("summary") or "")


def page_router() -> APIRouter:
    """Its failures reach a browser as a page."""
    return APIRouter(include_in_schema=False, route_class=_PageRoute)


async def no_such_page(request: Request, error: Exception) -> Response:
    return error_page(request, NotFound("There is no such page.") if wants_page(request) else as_hub_error(error))


async def attempt(operation: Awaitable[T]) -> T | HubError:
    """For one part of a page, so that the rest still loads. Templates ask `is failure`."""
    try:
        return await operation
    except (HubError, psycopg.OperationalError) as error:
        return as_hub_error(error)
