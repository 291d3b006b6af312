from ai_workspace.common.server.main import run_service
from ai_workspace.common.server.serving import http_server
from workspace_files.app import create_files_app
from workspace_files.settings import FilesSettings


def start(settings: FilesSettings) -> None:
    http_server(create_files_app(settings), settings).run()


if __name__ == "__main__":
    run_service(FilesSettings, start)
