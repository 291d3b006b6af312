"""Stands before every route, so that a new one is closed unless it is listed here."""

import base64
import hmac
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from ai_workspace.errors import NotAllowed, Unauthorized
from ai_workspace.server.app import error_response
from workspace_gateway.access.caller import THE_OWNER, Caller
from workspace_gateway.hub import Hub
from workspace_gateway.tokens import store

PUBLIC_PATHS = frozenset({"/healthz", "/livez", "/docs", "/openapi.json"})


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, path = Headers(scope=scope), scope["path"]
        if _is_foreign(headers):
            raise NotAllowed("Requests from other web sites are refused. Call this server directly.")
        if path not in PUBLIC_PATHS:
            in_browser = path == "/flower" or path.startswith("/flower/")
            caller = await _identify(scope["state"]["hub"], _token(headers, allow_basic=in_browser))
            if caller is None:
                error = Unauthorized("Send a valid token as `Authorization: Bearer <token>`. The owner can make one.")
                challenge = 'Basic realm="Owner token as the password"' if in_browser else "Bearer"
                return await error_response(error, {"WWW-Authenticate": challenge})(scope, receive, send)
            scope["state"]["caller"] = caller
        return await self._app(scope, receive, send)


def _is_foreign(headers: Headers) -> bool:
    origin = headers.get("Origin")
    if origin is None:
        return False
    try:
        return urlsplit(origin).netloc.lower() != headers.get("Host", "?").lower()
    except ValueError:
        return True


def _token(headers: Headers, *, allow_basic: bool) -> bytes:
    scheme, _, value = headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode("latin-1")
    if scheme.lower() == "basic" and allow_basic:
        try:
            return base64.b64decode(value).partition(b":")[2]
        except ValueError:
            pass
    return b""


async def _identify(hub: Hub, token: bytes) -> Caller | None:
    if not token:
        return None
    # The owner needs no database, and so can still ask for health when Postgres is down.
    if hmac.compare_digest(token, hub.owner_token.encode()):
        return THE_OWNER
    row = await store.use(hub.pool, token)
    return Caller(row["name"], frozenset(row["scopes"]), tuple(row["capabilities"])) if row else None
