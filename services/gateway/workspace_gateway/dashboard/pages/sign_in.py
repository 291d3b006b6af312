"""Signing in and out, and the two preferences that a browser keeps."""

from fastapi import Request, Response

from ai_workspace.api.errors import HubError, Unauthorized
from workspace_gateway.auth import attempts, sessions
from workspace_gateway.auth.caller import THE_OWNER
from workspace_gateway.auth.origins import local_path
from workspace_gateway.web.browser import Fields, Owner, learn_zone
from workspace_gateway.web.guard import is_owner_token
from workspace_gateway.web.language import LANGUAGE_COOKIE, LANGUAGES
from workspace_gateway.web.page import page_router
from workspace_gateway.web.rendering import THEME_COOKIE, THEMES, redirect, render

router = page_router()

_PREFERENCE_SECONDS = 365 * 24 * 3600


@router.get("/sign-in")
async def sign_in_page(request: Request, next: str = "/") -> Response:
    if await sessions.find(request.state.hub, request):
        return redirect(next)
    return render(request, "sign_in.html", next=local_path(next))


@router.post("/sign-in")
async def sign_in(request: Request, form: Fields) -> Response:
    hub, next = request.state.hub, local_path(form.get("next"))
    # Not X-Forwarded-For, which anyone can send.
    address = request.client.host if request.client else ""
    try:
        await attempts.count_sign_in(hub.pool, address)
        if not is_owner_token(hub, form.get("token", "").encode()):
            raise Unauthorized("That is not the owner token. An agent's token does not sign in.")
    except HubError as error:
        return render(request, "sign_in.html", error=error, next=next)
    await attempts.clear_sign_ins(hub.pool, address)
    request.state.caller = THE_OWNER
    await learn_zone(request)
    response = redirect(next)
    await sessions.start(hub, request, response)
    return response


@router.post("/sign-out")
async def sign_out(request: Request, call: Owner, form: Fields) -> Response:
    response = redirect("/sign-in")
    await sessions.end(call.hub, request, response)
    if form.get("everywhere"):
        await sessions.end_all(call.hub)
    return response


@router.post("/preferences")
async def set_preferences(form: Fields) -> Response:
    response = redirect(form.get("next", "/"))
    for field, cookie, choices in (("language", LANGUAGE_COOKIE, LANGUAGES), ("theme", THEME_COOKIE, THEMES)):
        if form.get(field) in choices:
            response.set_cookie(cookie, form[field], _PREFERENCE_SECONDS, httponly=True)
    return response
