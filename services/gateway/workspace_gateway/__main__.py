from pathlib import Path

from ai_workspace.common.server.main import run_service
from ai_workspace.common.server.migrations import migrate
from ai_workspace.common.server.serving import http_server
from workspace_gateway.app import create_gateway
from workspace_gateway.settings import GatewaySettings


def start(settings: GatewaySettings) -> None:
    migrate(settings.conninfo, Path(__file__).with_name("migrations"))
    http_server(create_gateway(settings), settings).run()


if __name__ == "__main__":
    run_service(GatewaySettings, start)
