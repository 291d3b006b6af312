import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_settings import NoDecode

from ai_workspace.common.server.database import DatabaseSettings

_ORIGIN = re.compile(r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?")
_REDIRECT = re.compile(r"(?!javascript:|data:|file:|http:)[a-z][a-z0-9+.-]*://[\w.~%:/?=&+-]+", re.ASCII)


def _origin(url: str) -> str:
    parts = _ORIGIN.fullmatch(url.strip().lower().rstrip("/").removesuffix("/mcp"))
    if not parts:
        raise ValueError("give a scheme and a host with no path, such as https://hub.example.com")
    return parts[0].removesuffix(":443" if parts[1] == "https" else ":80")


def _secure(url: str) -> str:
    if not re.fullmatch(r"https://.+|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", url):
        raise ValueError("OAuth needs an HTTPS address, such as https://hub.example.com")
    return url


def _listed(given: Any) -> Any:
    return given.replace(",", " ").split() if isinstance(given, str) else given


def _redirects(given: Any) -> Any:
    uris = _listed(given)
    if not all(_REDIRECT.fullmatch(uri) for uri in uris):
        raise ValueError("give whole HTTPS addresses, or addresses in an app's own scheme, with commas between")
    return uris


Origin = Annotated[str, AfterValidator(_origin)]
SecureOrigin = Annotated[Origin, AfterValidator(_secure)]
Origins = Annotated[tuple[Origin, ...], NoDecode, BeforeValidator(_listed)]
Sites = Annotated[
    tuple[SecureOrigin, ...], NoDecode, BeforeValidator(lambda given: () if given == "off" else _listed(given))
]
Redirects = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_redirects)]


class GatewaySettings(DatabaseSettings):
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
    oauth_client_sites: Sites = ("https://chatgpt.com", "https://claude.ai", "https://claude.com")
    allowed_origins: Origins = ()
    host_localtime: Path = Path("/etc/localtime")
