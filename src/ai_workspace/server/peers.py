"""Blocking calls from one service to another."""

from ai_workspace.client import Client
from ai_workspace.errors import Unavailable
from ai_workspace.server.app import REQUEST_ID_HEADER
from ai_workspace.server.logs import request_id
from ai_workspace.server.settings import ServiceSettings


def peer(settings: ServiceSettings, name: str, url: str, *, timeout: float) -> Client:
    return Client(
        url,
        settings.internal_secret,
        unreachable=Unavailable.service(name).message,
        timeout=timeout,
        headers=lambda: {REQUEST_ID_HEADER: request_id.get()},
    )
