"""Everything that the gateway offers. A feature is a folder with `routes`, and `tools` if models use it."""

from workspace_gateway.connect import routes as connect_routes
from workspace_gateway.dashboard import routes as dashboard_routes
from workspace_gateway.documents import routes as document_routes
from workspace_gateway.documents import tools as document_tools
from workspace_gateway.files import routes as file_routes
from workspace_gateway.files import tools as file_tools
from workspace_gateway.flower import routes as flower_routes
from workspace_gateway.health import routes as health_routes
from workspace_gateway.health import tools as health_tools
from workspace_gateway.history import routes as history_routes
from workspace_gateway.memory import routes as memory_routes
from workspace_gateway.memory import tools as memory_tools
from workspace_gateway.oauth import consent
from workspace_gateway.oauth import routes as oauth_routes
from workspace_gateway.reference import routes as reference_routes
from workspace_gateway.research import tools as research_tools
from workspace_gateway.runs import routes as run_routes
from workspace_gateway.sync import routes as sync_routes
from workspace_gateway.tokens import routes as token_routes
from workspace_gateway.transfer import routes as transfer_routes

TOOLS = [*memory_tools.TOOLS, *document_tools.TOOLS, *research_tools.TOOLS, *health_tools.TOOLS]
FILE_TOOLS = file_tools.TOOLS
API_ROUTERS = [
    memory_routes.router,
    history_routes.router,
    transfer_routes.router,
    document_routes.router,
    file_routes.router,
    health_routes.router,
    run_routes.router,
    sync_routes.router,
    token_routes.router,
    connect_routes.router,
]
ROOT_ROUTERS = [
    health_routes.probes,
    reference_routes.router,
    flower_routes.router,
    connect_routes.page,
    oauth_routes.router,
    consent.router,
    *dashboard_routes.ROUTERS,
]
