from ai_workspace.common.server.main import run_service
from ai_workspace.common.server.serving import http_server
from workspace_memory.app import create_memory_api, open_memory
from workspace_memory.settings import MemorySettings


def start(settings: MemorySettings) -> None:
    http_server(create_memory_api(open_memory(settings)), settings).run()


if __name__ == "__main__":
    run_service(MemorySettings, start)
