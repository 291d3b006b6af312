"""What a running gateway holds: connections, and nothing that a replica would need to share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import aiohttp

from ai_workspace.api.errors import NotFound
from ai_workspace.api.operation import Operation
from ai_workspace.common.server.database import AsyncPool, async_pool
from workspace_gateway.settings import GatewaySettings
from workspace_gateway.upstream import Upstream
from workspace_gateway.zone import HomeZone


@dataclass(frozen=True)
class Hub:
    settings: GatewaySettings
    owner_token: str
    pool: AsyncPool
    zone: HomeZone
    http: aiohttp.ClientSession
    memory: Upstream
    search: Upstream
    worker: Upstream
    files: Upstream | None
    file_tools: Upstream | None

    def upstream(self, operation: Operation[Any, Any]) -> Upstream:
        files = self.files if operation.owner_only else self.file_tools
        found = {"memory": self.memory, "search": self.search, "worker": self.worker, "files": files}[operation.service]
        if not found:
            raise NotFound("The files service is off. The owner turns it on with AIW_PROJECTS: see docs/files.md.")
        return found


@asynccontextmanager
async def open_hub(settings: GatewaySettings) -> AsyncIterator[Hub]:
    # The limit is for each service, so that one that hangs cannot take the others' connections. File tools wait for
    # their jobs, so they have connections apart from the owner's, bounded by each agent's share of open calls.
    async with async_pool(settings.conninfo) as pool, _session(64) as http, _session(0) as unlimited:
        upstream = partial(Upstream, settings=settings, session=http, probes=unlimited, pool=pool)
        hub = Hub(
            settings,
            settings.secret("owner_token"),
            pool,
            HomeZone(settings, pool),
            http,
            memory=upstream("memory", settings.memory_url),
            search=upstream("search", settings.search_url),
            worker=upstream("worker", settings.worker_url),
            files=upstream("files", settings.files_url) if settings.projects else None,
            file_tools=upstream("files", settings.files_url, session=unlimited) if settings.projects else None,
        )
        await hub.zone.load()
        following = asyncio.create_task(hub.zone.follow([hub.memory, hub.search, hub.worker]))
        try:
            yield hub
        finally:
            following.cancel()


def _session(limit_per_host: int) -> aiohttp.ClientSession:
    # A restarted container may have a new address, so a name is kept only long enough for calls to share a lookup.
    connector = aiohttp.TCPConnector(limit=0, limit_per_host=limit_per_host, ttl_dns_cache=1)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())
