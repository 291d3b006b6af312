"""Stands before every route, so that a new one is closed unless it is listed here."""

import base64
import hmac
from urllib.parse import urlencode

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ai_workspace.api.errors import NotAllowed, Unauthorized
from ai_workspace.common.server.app import error_response
from ai_workspace.common.server.failures import as_hub_error
from workspace_gateway.auth import relays, sessions
from workspace_gateway.auth.caller import THE_OWNER, Caller
from workspace_gateway.auth.leases import Leases
from workspace_gateway.auth.oauth import rules as oauth_rules
from workspace_gateway.auth.oauth import store as oauth_store
from workspace_gateway.auth.origins import is_foreign
from workspace_gateway.hub import Hub
from workspace_gateway.web.rendering import error_page, here, is_api, redirect, wants_page

PUBLIC_PATHS = frozenset({"/healthz", "/livez", "/docs", "/openapi.json", "/sign-in", "/preferences", "/connect.md"})
# These answer 404 while OAuth is off, which is how a client learns that it needs none.
OAUTH_PATHS = frozenset({"/authorize", "/token", "/register", "/revoke"})
# People type the address with and without the slash, and not every client follows a redirect.
MCP_PATHS = ("/mcp", "/mcp/")
PUBLIC_PREFIXES = ("/static/", "/.well-known/")


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._leases = app, Leases()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        try:
            refusal = await _refusal(request, self._leases)
        except Exception as error:
            refusal = error_page(request, as_hub_error(error))
        return await (refusal or self._app)(scope, receive, send)


def is_owner_token(hub: Hub, token: bytes) -> bool:
    return hmac.compare_digest(token, hub.owner_token.encode())


async def _refusal(request: Request, leases: Leases) -> Response | None:
    """None lets the request in, with its `caller` or its `session` noted."""
    headers, path, hub = request.headers, request.scope["path"], request.state.hub
    public_url = hub.settings.public_url
    if is_foreign(headers) and headers["Origin"] != public_url and not hasattr(request.state, "origin_is_allowed"):
        raise NotAllowed("Requests from other web sites are refused. Call this server directly.")
    if path in PUBLIC_PATHS or path in OAUTH_PATHS or path.startswith(PUBLIC_PREFIXES):
        return None
    is_flower = path == "/flower" or path.startswith("/flower/")
    # An OAuth token is bound to the MCP endpoint, and opens nothing else.
    resource = oauth_rules.resource_of(public_url) if public_url and path in MCP_PATHS else None
    if caller := await _identify(hub, leases, _token(headers, allow_basic=is_flower), resource):
        relays.refuse_owner(caller, headers)
        request.state.caller = caller
        return None
    # A browser sends its cookie unasked, so a cookie never opens the API.
    if not is_api(path) and not _token(headers, allow_basic=False):
        if session := await sessions.find(hub, request):
            request.state.session = session
            return None
        if wants_page(request):
            request.state.outcome = Unauthorized.code
            return redirect("/sign-in?" + urlencode({"next": here(request)}))
    error = Unauthorized("Send a valid token as `Authorization: Bearer <token>`. The owner can make one.")
    challenge = 'Basic realm="Owner token as the password"' if is_flower else "Bearer"
    if resource:
        challenge = oauth_rules.challenge_header(public_url)
    return error_response(error, {"WWW-Authenticate": challenge})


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


async def _identify(hub: Hub, leases: Leases, token: bytes, resource: str | None) -> Caller | None:
    if not token:
        return None
    # The owner needs no database, and so can still ask for health when Postgres is down.
    if is_owner_token(hub, token):
        return THE_OWNER
    row = await leases.use(hub.pool, token)
    if not row and resource:
        row = await oauth_store.use(hub.pool, token, resource)
    if not row:
        return None
    return Caller(row["name"], frozenset(row["scopes"]), tuple(row["capabilities"]), row["vendor"], row["id"])
