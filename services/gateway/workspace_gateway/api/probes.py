from fastapi import APIRouter, Request

from ai_workspace.api.base import ErrorReply, Reply
from ai_workspace.api.errors import Unavailable
from ai_workspace.common.server.app import alive
from workspace_gateway.api.health import health

router = APIRouter(tags=["gateway"])
router.get("/livez")(alive)


@router.get("/healthz", responses={503: {"model": ErrorReply}})
async def ready(request: Request) -> Reply:
    """200 when every service can serve. Needs no token."""
    if (await health(request.state.hub)).unavailable:
        raise Unavailable("A service is starting or down. `ai-workspace status` names it.")
    return Reply()
