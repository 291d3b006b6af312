"""Calls to the other services."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import aiohttp
import psycopg

from ai_workspace.api.base import compact_json
from ai_workspace.api.errors import Unavailable
from ai_workspace.api.operation import DEFAULT_SECONDS, ReplyT
from ai_workspace.common.client import Json, read_reply
from ai_workspace.common.server.app import TIME_ZONE_HEADER
from ai_workspace.common.server.database import AsyncPool, Busy
from ai_workspace.common.server.logs import REQUEST_ID_HEADER, request_id
from workspace_gateway import database
from workspace_gateway.settings import GatewaySettings

_PROBE_SECONDS = 2


@dataclass
class Answer:
    """A reply as it was sent. It is parsed only if someone reads it."""

    content: bytes

    @classmethod
    def of(cls, body: Json) -> "Answer":
        return cls(compact_json(body).encode())

    @cached_property
    def body(self) -> Json:
        body: Json = json.loads(self.content)
        return body

    def read(self, model: type[ReplyT]) -> ReplyT:
        return model.model_validate_json(self.content)


@dataclass
class Upstream:
    """Returns a service's reply, or raises its error. No answer in time is `unavailable`."""

    name: str
    url: str
    settings: GatewaySettings
    session: aiohttp.ClientSession
    # With no limit on connections, so that a probe never waits behind the calls.
    probes: aiohttp.ClientSession
    pool: AsyncPool
    # A container that was never started has no name on the network.
    has_existed: bool = False
    _served_at: float = 0

    async def get(self, path: str, *, timeout: float) -> Answer:
        return await self._request("GET", path, timeout)

    async def post(self, path: str, body: str, *, timeout: float) -> Answer:
        # Half a surrogate pair becomes its JSON escape.
        return await self._request("POST", path, timeout, data=body.encode(errors="backslashreplace"))

    async def _request(self, method: str, path: str, timeout: float, **options: Any) -> Answer:
        headers = {
            "Authorization": f"Bearer {self.settings.internal_secret}",
            "Content-Type": "application/json",
            REQUEST_ID_HEADER: request_id.get(),
            TIME_ZONE_HEADER: self.settings.time_zone.key,
        }
        asked_at = time.monotonic()
        limit = aiohttp.ClientTimeout(total=timeout, sock_connect=2)
        try:
            async with (
                self._while_alive() if timeout > DEFAULT_SECONDS else nullcontext(),
                self.session.request(method, self.url + path, headers=headers, timeout=limit, **options) as reply,
            ):
                content = await reply.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            self.has_existed |= not isinstance(error, aiohttp.ClientConnectorDNSError)
            is_busy = type(error) is TimeoutError and self._served_at > asked_at
            raise Busy() if is_busy else Unavailable.service(self.name) from None
        self.has_existed = True
        if reply.status != 200 or reply.content_type != "application/json":
            read_reply(reply.status, content, otherwise=Unavailable.service(self.name))
        if method == "POST":
            self._served_at = time.monotonic()
        return Answer(content)

    @asynccontextmanager
    async def _while_alive(self) -> AsyncIterator[None]:
        """A call that may take long is given that time only while the service and Postgres both answer."""
        silent = self.name

        async def extend(deadline: asyncio.Timeout) -> None:
            nonlocal silent
            while True:
                await asyncio.sleep(_PROBE_SECONDS)
                with suppress(aiohttp.ClientError, TimeoutError, psycopg.Error, Unavailable):
                    async with self.probes.get(f"{self.url}/livez", raise_for_status=True):
                        silent = "postgres"
                    with suppress(Busy):
                        await database.query(self.pool, "SELECT 1")
                    silent = self.name
                    if not deadline.expired():
                        deadline.reschedule(asyncio.get_running_loop().time() + DEFAULT_SECONDS)

        try:
            async with asyncio.timeout(DEFAULT_SECONDS) as deadline:
                watch = asyncio.create_task(extend(deadline))
                try:
                    yield
                finally:
                    watch.cancel()
        except TimeoutError:
            if silent == self.name:
                raise
            raise Unavailable.service(silent) from None
