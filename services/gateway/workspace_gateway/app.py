from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp
from starlette.routing import Route

from ai_workspace.api.base import ErrorReply
from ai_workspace.common.server.app import RequestScope, create_app
from workspace_gateway.api import connect, probes, rest, tokens
from workspace_gateway.api.calls import OPERATIONS
from workspace_gateway.api.mcp import create_mcp
from workspace_gateway.audit.log import open_audit_log
from workspace_gateway.audit.recording import Audited
from workspace_gateway.auth.crowding import FairShare
from workspace_gateway.auth.oauth import routes as oauth
from workspace_gateway.dashboard.routes import PAGES
from workspace_gateway.hub import open_hub
from workspace_gateway.settings import GatewaySettings
from workspace_gateway.web import assets, consent
from workspace_gateway.web.guard import MCP_PATHS, Guard
from workspace_gateway.web.hosted import HostedClients
from workspace_gateway.web.page import no_such_page

API_ROUTERS = [module.router for module in (rest, tokens, connect)]
ROOT_ROUTERS = [connect.pages, *(module.router for module in (probes, oauth, consent, assets, *PAGES))]


def create_gateway(settings: GatewaySettings) -> FastAPI:
    mcp = create_mcp([each for each in OPERATIONS if each.tool and (settings.projects or each.service != "files")])

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, object]]:
        async with open_hub(settings) as hub, open_audit_log(hub.pool, settings.audit_days) as audit, mcp.run():
            yield {"hub": hub, "audit": audit}

    app = create_app(
        "AI Workspace Hub",
        description="The REST twins of the MCP tools at /mcp, and the owner's routes.",
        openapi_url="/openapi.json",
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    app.router.routes += [Route(path, StreamableHTTPASGIApp(mcp), methods=["POST"]) for path in MCP_PATHS]
    for router in API_ROUTERS:
        app.include_router(router, prefix="/api/v1", responses={"default": {"model": ErrorReply}})
    for router in ROOT_ROUTERS:
        app.include_router(router)
    app.add_exception_handler(404, no_such_page)
    app.add_middleware(FairShare)
    app.add_middleware(Guard)
    app.add_middleware(Audited)
    app.add_middleware(RequestScope)
    app.add_middleware(HostedClients, more_origins=settings.allowed_origins)
    return app
