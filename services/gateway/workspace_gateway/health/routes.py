from typing import Annotated

from fastapi import APIRouter, Request

from ai_workspace.api.base import ErrorReply, Reply
from ai_workspace.api.health import Health
from ai_workspace.common.errors import Unavailable
from ai_workspace.common.server.app import alive
from workspace_gateway.access import Call, needs
from workspace_gateway.health import service

router = APIRouter(tags=["health"])
probes = APIRouter(tags=["health"])
probes.get("/livez")(alive)


@router.get("/health")
async def health(call: Annotated[Call, needs()]) -> Health:
    """Which services answer, with counts. Any token may ask."""
    return await service.health(call.hub)


@probes.get("/healthz", responses={503: {"model": ErrorReply}})
async def ready(request: Request) -> Reply:
    """200 when every service can serve. Needs no token."""
    if (await service.health(request.state.hub)).unavailable:
        raise Unavailable("A service is starting or down. `ai-workspace status` names it.")
    return Reply()
