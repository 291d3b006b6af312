from pydantic import PositiveFloat

from ai_workspace.server.settings import ServiceSettings


class WorkerSettings(ServiceSettings):
    service = "worker"

    memory_url: str = "http://memory:8000"
    search_url: str = "http://search:8000"
    tick_seconds: PositiveFloat = 600
