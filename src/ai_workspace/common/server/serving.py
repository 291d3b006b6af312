"""The HTTP server. Flower and the indexer need none, and save its libraries' memory."""

import asyncio
import gc
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

import uvicorn
from fastapi import FastAPI

from ai_workspace.common.server.protocol import BoundedHttp
from ai_workspace.common.server.settings import ServiceSettings

_REST_SECONDS = 5
# A short call gives up the interpreter at each query, and by default would wait 5 ms for a long one to give it back.
_SWITCH_SECONDS = 0.0002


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
