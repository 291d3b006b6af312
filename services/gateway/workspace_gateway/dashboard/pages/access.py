"""Tokens and the audit log."""

from typing import Annotated

from fastapi import Query, Request, Response

from ai_workspace.api.base import Id, Storable, parse
from ai_workspace.api.errors import HubError, InvalidRequest
from ai_workspace.api.tokens import AGENT_SCOPES, ALL_SCOPES, CreateToken, NewToken
from workspace_gateway.audit import store as audit
from workspace_gateway.auth import tokens
from workspace_gateway.auth.caller import Call
from workspace_gateway.auth.oauth import store as grants
from workspace_gateway.dashboard.paging import PageNumber, Paging
from workspace_gateway.web.address import own_address
from workspace_gateway.web.browser import Fields, Owner
from workspace_gateway.web.page import page_router
from workspace_gateway.web.rendering import redirect, render

router = page_router()


@router.get("/access")
async def access(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    return await _tokens_page(request, call, page=page)


@router.post("/access")
async def create_token(request: Request, call: Owner, form: Fields) -> Response:
    """Answered with the page itself: the token is shown once, and must not pass through an address."""
    fields = {
        "name": form.get("name"),
        "scopes": [scope for scope in ALL_SCOPES if scope in form],
        "vendor": form.get("vendor"),
        "capabilities": [each.strip() for each in form.get("capabilities", "").split(",") if each.strip()],
    }
    try:
        if not fields["scopes"]:
            raise InvalidRequest("Choose at least one thing that the token may do.", field="scopes")
        created = await tokens.create(call.hub.pool, parse(CreateToken, fields))
    except HubError as error:
        return await _tokens_page(request, call, typed=form, error=error)
    return await _tokens_page(request, call, created=created)


@router.post("/access/tokens/{token_id}/revoke")
async def revoke_token(call: Owner, token_id: Id) -> Response:
    await tokens.revoke(call.hub.pool, token_id)
    return redirect("/access", "revoked")


@router.get("/access/audit")
async def audit_log(
    request: Request,
    call: Owner,
    who: Annotated[str, Storable, Query()] = "",
    failed: bool = False,
    page: PageNumber = 1,
) -> Response:
    paging = Paging(page, size=50)
    await request.state.audit.flush()
    rows = await audit.newest(
        call.hub.pool, caller=who, failed_only=failed, offset=paging.offset, limit=paging.size + 1
    )
    days = call.hub.settings.audit_days
    return render(request, "audit.html", rows=rows, who=who, failed=failed, paging=paging, days=days)


async def _tokens_page(
    request: Request,
    call: Call,
    *,
    page: int = 1,
    typed: dict[str, str] | None = None,
    created: NewToken | None = None,
    error: HubError | None = None,
) -> Response:
    newest_first = reversed(await tokens.list_all(call.hub.pool))
    return render(
        request,
        "access.html",
        tokens=sorted(newest_first, key=lambda token: token.revoked_at is not None),
        oauth_clients=await grants.client_names(call.hub.pool),
        paging=Paging(page, size=20),
        typed=typed or dict.fromkeys(AGENT_SCOPES, "on"),
        created=created,
        address=own_address(request),
        error=error,
    )
