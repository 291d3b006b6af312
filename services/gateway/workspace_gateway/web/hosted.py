"""ChatGPT and Claude.ai may call with their own `Origin`, and send a CORS preflight first."""

from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from ai_workspace.common.server.logs import REQUEST_ID_HEADER
from workspace_gateway.web.guard import MCP_PATHS, OAUTH_PATHS

_HOSTED_ORIGINS = ("https://chatgpt.com", "https://claude.ai", "https://claude.com")


class HostedClients:
    """Lets them in only where no cookie counts. It goes outside the guard, since a preflight has no token."""

    def __init__(self, app: ASGIApp, more_origins: Collection[str]) -> None:
        self._app, self._origins = app, {*_HOSTED_ORIGINS, *more_origins}
        self._with_cors = CORSMiddleware(
            app,
            allow_origins=self._origins,
            allow_methods=("GET", "POST", "DELETE"),
            allow_headers=("*",),
            allow_private_network=True,
            expose_headers=("WWW-Authenticate", "Retry-After", REQUEST_ID_HEADER),
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        is_open = path in MCP_PATHS or path in OAUTH_PATHS or path.startswith("/.well-known/")
        if is_open and Headers(scope=scope).get("Origin") in self._origins:
            scope["state"]["origin_is_allowed"] = True
            return await self._with_cors(scope, receive, send)
        return await self._app(scope, receive, send)
