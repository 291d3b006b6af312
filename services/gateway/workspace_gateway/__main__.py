from pathlib import Path

from ai_workspace.common.server.main import http_server, run_service
from ai_workspace.common.server.migrations import migrate
from workspace_gateway.app import create_gateway
from workspace_gateway.settings import GatewaySettings


def start(settings: GatewaySettings) -> None:
    migrate(settings.conninfo, Path(__file__).with_name("migrations"))
    http_server(create_gateway(settings), settings).run()


if __name__ == "__main__":
    run_service(GatewaySettings, start)
