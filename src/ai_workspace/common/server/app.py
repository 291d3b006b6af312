"""The FastAPI application that each service starts from: our error shape, a request id, and the internal secret."""

import hmac
import logging
import re
import secrets
import time
from collections.abc import Callable
from typing import Any
from zoneinfo import ZoneInfo

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ai_workspace import __version__
from ai_workspace.api.base import Reply, invalid_request
from ai_workspace.api.errors import HubError, InvalidRequest, NotFound, TooLarge, Unauthorized
from ai_workspace.api.health import ServiceStatus
from ai_workspace.common.server.failures import as_hub_error, expected_kinds
from ai_workspace.common.server.logs import REQUEST_ID_HEADER, request_id

MAX_BODY_BYTES = 1024 * 1024
TIME_ZONE_HEADER = "X-Time-Zone"
# An idle server is asked these, and a line in the log would be a write to its disk.
_PROBES = ("/livez", "/healthz", "/status", "/tick/due", "/scans/hint", "/publication/waiting", "/backlog/")

log = logging.getLogger(__name__)


class _App(FastAPI):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Starlette and the MCP SDK refuse a large body in plain text, outside every handler and middleware."""
        refused = False

        async def send_in_our_shape(message: Message) -> None:
            nonlocal refused
            if message.get("status") == 413 and _is_plain_text(Headers(scope=message)):
                refused = True
                await error_response(_from_http_status(413))(scope, receive, send)
            elif not refused:
                await send(message)

        await super().__call__(scope, receive, send_in_our_shape)


def create_app(title: str, **options: Any) -> FastAPI:
    defaults: dict[str, Any] = {"openapi_url": None, "max_body_size": MAX_BODY_BYTES, "redirect_slashes": False}
    app = _App(
        title=title,
        version=__version__,
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        **defaults | options,
    )
    for kind in expected_kinds():
        app.add_exception_handler(kind, _answer_with_error)
    return app


def create_internal_app(title: str, secret: str, status: Callable[[], ServiceStatus], **options: Any) -> FastAPI:
    """An application that answers only callers with the internal secret, apart from /livez."""
    app = create_app(title, **options)
    app.add_middleware(_InternalOnly, secret=secret)
    app.add_middleware(RequestScope)
    app.get("/livez")(alive)
    app.get("/status")(status)
    return app


async def alive() -> Reply:
    """Answers whenever this process does, whatever the state of the others."""
    return Reply()


@as_hub_error.register
def _invalid(error: RequestValidationError) -> HubError:
    return invalid_request(error.errors(), skip=1)


@as_hub_error.register
def _refused_by_the_framework(error: HTTPException) -> HubError:
    return _from_http_status(error.status_code)


def error_response(error: HubError, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse(error.body(), error.http_status, headers)


def _is_plain_text(headers: Headers) -> bool:
    return headers.get("Content-Type", "text/plain").startswith("text/plain")


def _from_http_status(status: int) -> HubError:
    if status == 404:
        return NotFound("There is no such route. The API reference at /docs lists them all.")
    if status == 413:
        return TooLarge("The request is too large. Send less in one call.", field="body")
    if status == 405:
        error = InvalidRequest("This route does not take that method. See the API reference at /docs.")
        error.http_status = status
        return error
    return InvalidRequest("Send valid JSON, encoded as UTF-8.", field="body")


async def _answer_with_error(_: Request, error: Exception) -> Response:
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else None
    return error_response(as_hub_error(error), headers)


class RequestScope:
    """Names and logs the request, and gives an unexpected failure our error shape. It goes outermost."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        given = Headers(scope=scope).get(REQUEST_ID_HEADER, "")
        name = given if re.fullmatch("[0-9a-f]{16}", given) else secrets.token_hex(8)
        request_id.set(name)
        started, status = time.monotonic(), 0

        async def send_with_name(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (REQUEST_ID_HEADER.encode(), name.encode())]
            await send(message)

        try:
            await self._app(scope, receive, send_with_name)
        except Exception as error:
            # There is no second answer. This is also how the body limit says that it has given its own.
            if status:
                raise
            await error_response(as_hub_error(error))(scope, receive, send_with_name)
        finally:
            if not scope["path"].startswith(_PROBES):
                # The route's name and never the path, which can hold a topic or a query.
                facts = {"action": getattr(scope.get("route"), "name", "unknown"), **scope["state"].get("logged", {})}
                facts |= {"status": status, "ms": round((time.monotonic() - started) * 1000, 1)}
                log.info("Answered", extra={"facts": facts})


class _InternalOnly:
    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app = app
        self._expected = f"Bearer {secret}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            if hmac.compare_digest(headers.get("Authorization", "").encode("latin-1"), self._expected):
                # The gateway knows the zone when TZ is unset, and names it in each call.
                if zone := headers.get(TIME_ZONE_HEADER):
                    scope["app"].state.settings.time_zone = ZoneInfo(zone)
            elif scope["path"] != "/livez":
                raise Unauthorized("This service answers only the other services. Call the gateway.")
        await self._app(scope, receive, send)
