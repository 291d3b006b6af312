"""How a service's process starts."""

import asyncio
import gc
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import TypeVar

import uvicorn
from fastapi import FastAPI

from ai_workspace.api.errors import SetupError
from ai_workspace.common.server.logs import configure_logs
from ai_workspace.common.server.protocol import BoundedHttp
from ai_workspace.common.server.settings import ServiceSettings

SettingsT = TypeVar("SettingsT", bound=ServiceSettings)

_REST_SECONDS = 5
# A short call gives up the interpreter at each query, and by default would wait 5 ms for a long one to give it back.
_SWITCH_SECONDS = 0.0002

log = logging.getLogger(__name__)


class _RestingServer(uvicorn.Server):
    """Uvicorn's own wakes ten times a second to see whether it should stop. This one is woken by the signal."""

    _wake: Callable[[], object] | None = None

    async def main_loop(self) -> None:
        stopping, loop = asyncio.Event(), asyncio.get_running_loop()
        self._wake = lambda: loop.call_soon_threadsafe(stopping.set)
        while not await self.on_tick(0):
            with suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), _REST_SECONDS)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        if self._wake:
            self._wake()


def run_service(settings_type: type[SettingsT], start: Callable[[SettingsT], object]) -> None:
    """Calls `start` with the settings. A start-up fault ends the process with one line that says how to fix it."""
    configure_logs(settings_type.service)
    try:
        start(settings_type.load())
    except SetupError as error:
        log.error(error.message)
        sys.exit(1)


def http_server(app: FastAPI, settings: ServiceSettings) -> uvicorn.Server:
    app.state.settings = settings
    # What start-up made lives for good, so the collector need not pause a request to look at it again.
    gc.collect()
    gc.freeze()
    sys.setswitchinterval(_SWITCH_SECONDS)
    config = uvicorn.Config(
        app,
        host=settings.listen_host,
        port=settings.listen_port,
        http=BoundedHttp,
        log_config=None,
        # Its access log would hold users' queries.
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        # Longer than any of our clients keeps an idle connection, so that the server never closes one in use.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    return _RestingServer(config)
