"""Finds the gateway and a token: from AIW_URL and AIW_TOKEN, or else from a stack on this machine."""

import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

from ai_workspace.client import Client
from ai_workspace.errors import SetupError

_CONTAINER_TOKEN = Path("/run/secrets/owner_token")


def gateway_url() -> str:
    url = os.environ.get("AIW_URL") or _local_stack()[0] or f"http://127.0.0.1:{os.environ.get('AIW_PORT') or 8765}"
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise SetupError("Set AIW_URL to the gateway's address, such as http://nas.lan:8765.")
    # People paste the address that they gave their agent.
    return url.rstrip("/").removesuffix("/mcp")


def owner_token() -> str | None:
    """The owner token of the stack that runs here, if one does."""
    return _CONTAINER_TOKEN.read_text() if _CONTAINER_TOKEN.exists() else _local_stack()[1]


def gateway() -> Client:
    """A client for the routes under /api/v1."""
    url = gateway_url()
    token = os.environ.get("AIW_TOKEN", "").strip()
    # This machine's owner token is never sent to another.
    if not token and (urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1") or url == _local_stack()[0]):
        token = owner_token() or os.environ.get("AIW_OWNER_TOKEN", "")
    if not token or not token.isascii():
        raise SetupError("Set AIW_URL and AIW_TOKEN to reach a server, or start one here with `make dev`.")
    return Client(f"{url}/api/v1", token, unreachable=f"No gateway answers at {url}. Check AIW_URL and that it runs.")


def _local_stack() -> tuple[str | None, str | None]:
    if sys.platform == "win32":
        return None, None
    from ai_workspace.local.home import Home

    home = Home.from_environment()
    url = home.running_url()
    return url, home.owner_token if url else None
