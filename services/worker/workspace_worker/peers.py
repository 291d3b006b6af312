"""Calls to memory and search."""

import time
from collections.abc import Callable

from ai_workspace.api.errors import Unavailable
from ai_workspace.common.client import Client, Json
from ai_workspace.common.server.peers import peer
from workspace_worker.settings import WorkerSettings

# Long enough to ride out a restart of the other service.
_PATIENCE_SECONDS = 20


def memory_client(settings: WorkerSettings, timeout: float = 300) -> Client:
    return peer(settings, "memory", settings.memory_url, timeout=timeout)


def search_client(settings: WorkerSettings, timeout: float = 300) -> Client:
    return peer(settings, "search", settings.search_url, timeout=timeout)


def patiently(call: Callable[[], Json]) -> Json:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return call()
        except Unavailable:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)
