"""Blocking calls from one service to another."""

from ai_workspace.api.errors import Unavailable
from ai_workspace.common.client import Client
from ai_workspace.common.server.logs import REQUEST_ID_HEADER, request_id
from ai_workspace.common.server.settings import ServiceSettings


def peer(settings: ServiceSettings, name: str, url: str, *, timeout: float) -> Client:
    return Client(
        url,
        settings.internal_secret,
        unreachable=Unavailable.service(name).message,
        timeout=timeout,
        headers=lambda: {REQUEST_ID_HEADER: request_id.get()},
    )
