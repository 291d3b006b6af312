"""Runs the search API."""

from ai_workspace.common.server.main import run_service
from ai_workspace.common.server.serving import http_server
from workspace_search.app import create_search_app
from workspace_search.settings import SearchSettings

run_service(SearchSettings, lambda settings: http_server(create_search_app(settings), settings).run())
