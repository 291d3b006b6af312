from pathlib import Path

from pydantic import Field

from ai_workspace.common.server.settings import ServiceSettings
from workspace_gateway.connect.settings import Origin, Origins, Redirects, SecureOrigin


class GatewaySettings(ServiceSettings):
    service = "gateway"

    memory_url: str = "http://memory:8000"
    search_url: str = "http://search:8000"
    worker_url: str = "http://worker:8000"
    flower_url: str = "http://flower:8000"
    files_url: str = "http://files:8000"
    # Only whether it is set matters here.
    projects: str = ""
    audit_days: int = Field(30, ge=1, le=3650)
    public_url: SecureOrigin | None = None
    dashboard_url: Origin | None = None
    oauth_redirects: Redirects = ()
    allowed_origins: Origins = ()
    host_localtime: Path = Path("/etc/localtime")
