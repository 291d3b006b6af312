from ai_workspace.common.server.main import http_server, run_service
from workspace_memory.app import create_memory_api, open_memory
from workspace_memory.settings import MemorySettings


def start(settings: MemorySettings) -> None:
    http_server(create_memory_api(open_memory(settings)), settings).run()


if __name__ == "__main__":
    run_service(MemorySettings, start)
