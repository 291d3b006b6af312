"""The address at which a caller reached the gateway, for links that it can open."""

import re

from starlette.requests import Request

from workspace_gateway.auth.origins import first_value

_HOST = re.compile(r"(?:[A-Za-z0-9_.-]{1,253}|\[[0-9A-Fa-f:.]{2,45}\])(?::\d{1,5})?")


def own_address(request: Request) -> str:
    """Built from headers that the caller controls, so it is only ever shown back to that caller."""
    host = first_value(request.headers, "X-Forwarded-Host") or first_value(request.headers, "Host")
    public_url: str | None = request.state.hub.settings.public_url
    if public_url and public_url.partition("://")[2] == host:
        return public_url
    if not _HOST.fullmatch(host):
        return public_url or "http://localhost:8765"
    return f"{'https' if first_value(request.headers, 'X-Forwarded-Proto') == 'https' else 'http'}://{host}"


def dashboard_address(request: Request) -> str:
    settings = request.state.hub.settings
    return settings.dashboard_url or settings.public_url or own_address(request)
