from ai_workspace.common.server.main import run_service
from ai_workspace.common.server.serving import http_server
from workspace_embedder.app import create_embedder_app
from workspace_embedder.settings import EmbedderSettings

run_service(EmbedderSettings, lambda settings: http_server(create_embedder_app(settings), settings).run())
