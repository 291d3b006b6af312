from ai_workspace.api.base import Request
from ai_workspace.common.client import Json
from workspace_gateway.access import Call
from workspace_gateway.health import service
from workspace_gateway.mcp.tool import Tool


async def _health(call: Call, _: Request) -> Json:
    return (await service.health(call.hub)).model_dump(mode="json")


TOOLS = [
    Tool(
        name="workspace_health",
        title="Check the workspace server",
        description=(
            "Shows which services are up, indexing progress and the server's time. "
            "Call it when another tool answers `unavailable`, or a document that should exist is not found."
        ),
        scope=None,
        request=Request,
        run=_health,
        read_only=True,
    )
]
