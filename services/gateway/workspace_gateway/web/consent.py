"""The part of OAuth that the owner sees. The request travels in the address, and is checked again at each step."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import get_args

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from psycopg.rows import DictRow

from ai_workspace.api.base import parse
from ai_workspace.api.errors import HubError, InvalidRequest
from ai_workspace.api.tokens import CreateToken, Scope
from workspace_gateway.auth.oauth import documents, rules, service, store
from workspace_gateway.auth.oauth.rules import OAuthError
from workspace_gateway.web.browser import Fields, Owner
from workspace_gateway.web.page import page_router
from workspace_gateway.web.rendering import here, redirect, render

router = page_router()

# Whoever holds admin can make tokens, which would outlive the grant.
_GRANTABLE = [scope for scope in get_args(Scope) if scope != "admin"]


@dataclass(frozen=True)
class _Asked:
    client: DictRow
    redirect_uri: str
    public_url: str
    state: str | None
    fault: OAuthError | None

    def answer(self, **answer: str) -> Response:
        address = rules.answer_address(self.redirect_uri, self.public_url, self.state, answer)
        return RedirectResponse(address, 303, {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"})


@router.get("/authorize")
async def authorize(request: Request) -> Response:
    """Open to all, so that a faulty request goes back to its client before anyone is asked to sign in."""
    asked = await _read(request)
    if asked.fault:
        return asked.answer(**asked.fault.body())
    return redirect("/consent?" + here(request).partition("?")[2])


@router.get("/consent")
async def consent_page(request: Request, _: Owner) -> Response:
    asked = await _read(request)
    if asked.fault:
        return asked.answer(**asked.fault.body())
    return _page(request, asked, rules.suggested_name(asked.client["name"]), rules.READ_ONLY_SCOPES)


@router.post("/consent")
async def give_consent(request: Request, call: Owner, form: Fields) -> Response:
    asked = await _read(request)
    if asked.fault:
        return asked.answer(**asked.fault.body())
    if form.get("decision") != "allow":
        return asked.answer(error="access_denied", error_description="The owner declined.")
    name, scopes = form.get("name", ""), [scope for scope in _GRANTABLE if form.get(scope)]
    try:
        if not scopes:
            raise InvalidRequest("Tick at least one thing that it may do.")
        parse(CreateToken, {"name": name, "scopes": scopes})
    except InvalidRequest as error:
        return _page(request, asked, name, scopes, error)
    challenge, resource = request.query_params["code_challenge"], rules.resource_of(asked.public_url)
    code = await store.add_code(
        call.hub.pool, asked.client["id"], asked.redirect_uri, challenge, resource, name, scopes
    )
    return asked.answer(code=code)


async def _read(request: Request) -> _Asked:
    """Raises, and so never redirects, unless the client and its redirect are both in order."""
    hub, query = request.state.hub, request.query_params
    public_url = service.public_url(hub)
    client = await documents.client_asking(hub, query.get("client_id", ""))
    if not client:
        raise InvalidRequest("This app is not registered here. Remove the connection in the app, and add it again.")
    registered = client["redirect_uris"]
    uri = query.get("redirect_uri") or (registered[0] if len(registered) == 1 else "")
    if not (rules.is_registered(uri, registered) and rules.is_allowed_redirect(uri, hub.settings.oauth_redirects)):
        raise InvalidRequest("This link would send you to an address that is not allowed. Nothing was shared.")
    fault = None
    try:
        if len(query.multi_items()) > len(query):
            raise OAuthError("invalid_request", "Send each parameter once.")
        rules.check_authorization(query, public_url)
    except OAuthError as error:
        fault = error
    return _Asked(client, uri, public_url, query.get("state"), fault)


def _page(
    request: Request, asked: _Asked, name: str, ticked: Collection[str], error: HubError | None = None
) -> Response:
    return render(
        request,
        "consent.html",
        error=error,
        # Browsers hold every redirect after a form to this list, the client's own further ones too.
        form_targets=["https:", asked.redirect_uri.partition(":")[0] + ":"],
        address=f"/consent?{request.url.query}",
        client=asked.client["name"],
        destination=None if rules.is_loopback(asked.redirect_uri) else rules.destination(asked.redirect_uri),
        name=name,
        scopes=_GRANTABLE,
        ticked=ticked,
    )
