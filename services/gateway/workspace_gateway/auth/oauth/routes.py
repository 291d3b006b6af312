"""The endpoints that clients call. They have the default paths, which clients fall back on without discovery."""

import base64
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import parse_qsl, unquote_plus

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from psycopg.rows import DictRow

from ai_workspace.api.errors import NotFound
from ai_workspace.common.client import Json
from workspace_gateway.auth import attempts, tokens
from workspace_gateway.auth.oauth import rules, service
from workspace_gateway.auth.oauth.rules import OAuthError

router = APIRouter(include_in_schema=False)

MAX_REGISTRATIONS = 30
MAX_FAILURES = 60


@router.get("/.well-known/oauth-protected-resource")
@router.get("/.well-known/oauth-protected-resource/mcp")
async def resource_metadata(request: Request) -> Json:
    url = await _advertised_url(request)
    return {
        "resource": rules.resource_of(url),
        "resource_name": "AI Workspace Hub",
        "authorization_servers": [url],
        "scopes_supported": rules.ADVERTISED_SCOPES,
        "bearer_methods_supported": ["header"],
    }


@router.get("/.well-known/oauth-authorization-server")
async def server_metadata(request: Request) -> Json:
    url = await _advertised_url(request)
    return {
        "issuer": url,
        "authorization_endpoint": f"{url}/authorize",
        "token_endpoint": f"{url}/token",
        "registration_endpoint": f"{url}/register",
        "revocation_endpoint": f"{url}/revoke",
        "scopes_supported": rules.ADVERTISED_SCOPES,
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": rules.AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": rules.AUTH_METHODS,
        "client_id_metadata_document_supported": bool(request.state.hub.settings.oauth_client_sites),
        "authorization_response_iss_parameter_supported": True,
    }


@router.post("/register")
async def oauth_register(request: Request) -> Response:
    async def register() -> Json:
        await _count(request, "register", MAX_REGISTRATIONS)
        metadata = None
        with suppress(ValueError, RecursionError):
            metadata = json.loads(await request.body())
        return await service.register(request.state.hub, metadata)

    return await _answer(request, register, 201)


@router.post("/token")
async def oauth_token(request: Request) -> Response:
    async def give() -> Json:
        return await service.give_tokens(request.state.hub, *await _client_and_form(request))

    return await _answer(request, give)


@router.post("/revoke")
async def oauth_revoke(request: Request) -> Response:
    async def revoke() -> Json:
        await service.revoke(request.state.hub, *await _client_and_form(request))
        return {}

    return await _answer(request, revoke)


async def _advertised_url(request: Request) -> str:
    url = service.public_url(request.state.hub)
    # OpenAI's tunnel probes with its static token, and cannot finish OAuth if it is offered.
    token = request.headers.get("Authorization", "").partition(" ")[2].strip()
    if token and await tokens.use(request.state.hub.pool, token.encode("latin-1")):
        raise NotFound("This token works as it is, so there is no need for OAuth.")
    return url


async def _answer(request: Request, operation: Callable[[], Awaitable[Json]], status: int = 200) -> Response:
    service.public_url(request.state.hub)
    headers = {"Cache-Control": "no-store", "Pragma": "no-cache"}
    try:
        try:
            return JSONResponse(await operation(), status, headers)
        except OAuthError:
            # Only failures count: behind a proxy all callers share an address, and none may lock a grant out.
            await _count(request, "failure", MAX_FAILURES)
            raise
    except OAuthError as error:
        request.state.outcome = error.error
        more = {
            401: {"WWW-Authenticate": 'Basic realm="OAuth client"'},
            429: {"Retry-After": str(attempts.WINDOW.seconds)},
        }
        return JSONResponse(error.body(), error.status, headers | more.get(error.status, {}))


async def _count(request: Request, action: str, limit: int) -> None:
    # Not X-Forwarded-For, which anyone can send.
    address = request.client.host if request.client else ""
    if await attempts.count(request.state.hub.pool, action, address) > limit:
        raise OAuthError("temporarily_unavailable", "Too many attempts. Wait five minutes, then try again.", 429)


async def _client_and_form(request: Request) -> tuple[DictRow, dict[str, str]]:
    try:
        pairs = parse_qsl((await request.body()).decode(), max_num_fields=32)
        form = dict(pairs)
        client_id, secret = form.get("client_id", ""), form.get("client_secret", "")
        scheme, _, value = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "basic":
            client_id, secret = map(unquote_plus, base64.b64decode(value).decode().split(":", 1))
    except ValueError:
        raise OAuthError(
            "invalid_request", "Send a URL-encoded form, and a valid Authorization header or none."
        ) from None
    if len(form) < len(pairs):
        raise OAuthError("invalid_request", "Send each parameter once.")
    return await service.authenticate(request.state.hub, client_id, secret), form
