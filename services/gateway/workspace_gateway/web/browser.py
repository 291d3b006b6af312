"""The way into pages. A session opens a route only through here, so none can forget the CSRF check."""

import hmac
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Request

from ai_workspace.api.errors import NotAllowed
from ai_workspace.api.zones import zone_named
from workspace_gateway.auth.caller import THE_OWNER, Call, current_call
from workspace_gateway.auth.sessions import Session

READING_METHODS = ("GET", "HEAD")


def session_of(request: Request) -> Session | None:
    return getattr(request.state, "session", None)


def owner_call(request: Request) -> Call:
    """The owner, by session or by token. It makes no CSRF check."""
    call = Call(request.state.hub, THE_OWNER, request) if session_of(request) else current_call(request)
    if not call.caller.is_owner:
        raise NotAllowed("This page is for the owner only. Use the owner token.")
    return call


async def learn_zone(request: Request) -> None:
    """From the cookie that the dashboard's script sets. Call it only for the owner."""
    with suppress(ValueError):
        await request.state.hub.zone.learn(zone_named(request.cookies.get("aiw_zone")))


async def _form_fields(request: Request) -> dict[str, str]:
    form = await request.form(max_files=0)
    return {name: value.replace("\r\n", "\n").strip() for name, value in form.items() if isinstance(value, str)}


async def _checked_owner(request: Request) -> Call:
    session = session_of(request)
    if session and request.method not in READING_METHODS:
        sent = (await _form_fields(request)).get("csrf", "")
        if not hmac.compare_digest(sent.encode(), session.csrf_token.encode()):
            raise NotAllowed("This form is out of date. Go back, reload the page and send it again.")
    return owner_call(request)


# For a page's parameters. A form that posts to a route with `Owner` must hold `{{ csrf() }}`.
Owner = Annotated[Call, Depends(_checked_owner)]
Fields = Annotated[dict[str, str], Depends(_form_fields)]
