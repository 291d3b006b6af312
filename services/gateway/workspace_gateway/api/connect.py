"""What a client that is being set up asks for: who it is, the guide and the API reference."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from ai_workspace.api.base import Reply
from ai_workspace.api.tokens import Identity
from ai_workspace.api.zones import Zone
from ai_workspace.common.instructions import block
from workspace_gateway.auth.caller import Call, needs, needs_owner
from workspace_gateway.web.address import own_address
from workspace_gateway.web.page import page_router
from workspace_gateway.web.rendering import render

router = APIRouter(tags=["tokens"])
pages = page_router()

_GUIDE = Path(__file__).with_name("connect.md").read_text("utf-8").replace("{{block}}", block("PROJECT"))


class OwnersZone(BaseModel):
    time_zone: Zone


@router.get("/whoami")
async def whoami(call: Annotated[Call, needs()]) -> Identity:
    """The name and scopes of the token that asks."""
    caller = call.caller
    return Identity(
        name=caller.name,
        scopes=sorted(caller.scopes),
        vendor=caller.vendor,
        capabilities=sorted(set(caller.capabilities)),
        public_url=call.hub.settings.public_url,
        now=datetime.now(UTC),
    )


@router.put("/time-zone")
async def tell_time_zone(call: Annotated[Call, needs_owner()], request: OwnersZone) -> Reply:
    """Owner only. Where the owner is. It counts when TZ is unset and the host is on UTC."""
    await call.hub.zone.learn(request.time_zone)
    return Reply()


@pages.get("/docs")
async def reference(request: Request) -> Response:
    return render(request, "reference.html", spec=request.app.openapi())


@pages.get("/connect.md")
async def guide(request: Request) -> PlainTextResponse:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return PlainTextResponse(_GUIDE.replace("{{url}}", own_address(request)), 200, headers, "text/markdown")
