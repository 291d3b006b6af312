"""Calls to the other services."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

import aiohttp
import psycopg
from pydantic import BaseModel

from ai_workspace.common.client import Json, read_reply
from ai_workspace.common.errors import Unavailable
from ai_workspace.common.server.app import REQUEST_ID_HEADER
from ai_workspace.common.server.database import AsyncPool
from ai_workspace.common.server.logs import request_id
from workspace_gateway import database

TIMEOUT_SECONDS = 10.0
_PROBE_SECONDS = 2


@dataclass
class Upstream:
    """Returns a service's reply, or raises its error. No answer in time is `unavailable`."""

    name: str
    url: str
    secret: str
    session: aiohttp.ClientSession
    # With no limit on connections, so that a probe never waits behind the calls.
    probes: aiohttp.ClientSession
    pool: AsyncPool
    # A container that was never started has no name on the network.
    has_existed: bool = False

    async def get(self, path: str, query: BaseModel | None = None, *, timeout: float = TIMEOUT_SECONDS) -> Json:
        params = query.model_dump(mode="json", exclude_none=True) if query else {}
        return await self._request("GET", path, timeout, params={name: _as_text(v) for name, v in params.items()})

    async def post(
        self, path: str, body: BaseModel | Mapping[str, Any] | None = None, *, timeout: float = TIMEOUT_SECONDS
    ) -> Json:
        data = body.model_dump_json() if isinstance(body, BaseModel) else json.dumps(body or {})
        return await self._request("POST", path, timeout, data=data.encode())

    async def _request(self, method: str, path: str, timeout: float, **options: Any) -> Json:
        headers = {
            "Authorization": f"Bearer {self.secret}",
            "Content-Type": "application/json",
            REQUEST_ID_HEADER: request_id.get(),
        }
        limit = aiohttp.ClientTimeout(total=timeout, sock_connect=2)
        try:
            async with (
                self._while_alive() if timeout > TIMEOUT_SECONDS else nullcontext(),
                self.session.request(method, self.url + path, headers=headers, timeout=limit, **options) as reply,
            ):
                content = await reply.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            self.has_existed |= not isinstance(error, aiohttp.ClientConnectorDNSError)
            raise Unavailable.service(self.name) from None
        self.has_existed = True
        return read_reply(reply.status, content, otherwise=Unavailable.service(self.name))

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
                    await database.query(self.pool, "SELECT 1")
                    silent = self.name
                    if not deadline.expired():
                        deadline.reschedule(asyncio.get_running_loop().time() + TIMEOUT_SECONDS)

        try:
            async with asyncio.timeout(TIMEOUT_SECONDS) as deadline:
                watch = asyncio.create_task(extend(deadline))
                try:
                    yield
                finally:
                    watch.cancel()
        except TimeoutError:
            if silent == self.name:
                raise
            raise Unavailable.service(silent) from None


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
