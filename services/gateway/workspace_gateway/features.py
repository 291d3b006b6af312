"""Everything that the gateway offers. A feature is a folder with `routes`, and `tools` if models use it."""

from workspace_gateway.flower import routes as flower_routes
from workspace_gateway.health import routes as health_routes
from workspace_gateway.health import tools as health_tools
from workspace_gateway.reference import routes as reference_routes
from workspace_gateway.runs import routes as run_routes
from workspace_gateway.tokens import routes as token_routes

TOOLS = [*health_tools.TOOLS]
API_ROUTERS = [health_routes.router, run_routes.router, token_routes.router]
ROOT_ROUTERS = [health_routes.probes, reference_routes.router, flower_routes.router]
