"""Everything that the gateway offers."""

from workspace_gateway.api import probes, rest
from workspace_gateway.api.calls import OPERATIONS
from workspace_gateway.connect import routes as connect_routes
from workspace_gateway.dashboard import routes as dashboard_routes
from workspace_gateway.flower import routes as flower_routes
from workspace_gateway.oauth import consent
from workspace_gateway.oauth import routes as oauth_routes
from workspace_gateway.reference import routes as reference_routes
from workspace_gateway.tokens import routes as token_routes

TOOLS = [each for each in OPERATIONS if each.tool and each.service != "files"]
FILE_TOOLS = [each for each in OPERATIONS if each.tool and each.service == "files"]
API_ROUTERS = [rest.router, token_routes.router, connect_routes.router]
ROOT_ROUTERS = [
    probes.router,
    reference_routes.router,
    flower_routes.router,
    connect_routes.page,
    oauth_routes.router,
    consent.router,
    *dashboard_routes.ROUTERS,
]
