import asyncio
from datetime import datetime

import aiohttp
import psycopg

from ai_workspace import __version__
from ai_workspace.api.base import Request
from ai_workspace.api.errors import HubError
from ai_workspace.api.health import Condition, Health, Notice, ServiceStatus
from ai_workspace.common.server.database import Busy
from workspace_gateway.auth.caller import Call
from workspace_gateway.database import query
from workspace_gateway.hub import Hub
from workspace_gateway.upstream import Answer, Upstream

_TIMEOUT_SECONDS = 4
_FILES_NOT_STARTED = "AIW_PROJECTS is set, but the files service is not running. Set COMPOSE_PROFILES=files as well."


async def answer(call: Call, _: Request) -> Answer:
    return Answer((await health(call.hub)).model_dump_json().encode())


async def health(hub: Hub) -> Health:
    upstreams = [each for each in (hub.memory, hub.search, hub.worker, hub.files) if each]
    statuses, postgres, flower = await asyncio.gather(
        asyncio.gather(*map(_status, upstreams)), _postgres(hub), _flower(hub)
    )
    services: dict[str, Condition] = {"gateway": "ok", "postgres": postgres, "flower": flower}
    facts, notices = {}, []
    for upstream, status in zip(upstreams, statuses, strict=True):
        if upstream is hub.files and not upstream.has_existed:
            notices.append(Notice(message=_FILES_NOT_STARTED))
            continue
        services[upstream.name] = "ok" if status else "unavailable"
        if status:
            services |= {name: state for name, state in status.components.items() if services.get(name, "ok") == "ok"}
            facts[upstream.name] = status.facts
            for warning in status.warnings:
                notice = Notice(message=warning) if isinstance(warning, str) else warning
                notices.append(notice.model_copy(update={"service": upstream.name}))
    unavailable = [name for name, state in services.items() if state != "ok"]
    return Health(
        status="degraded" if unavailable else "ok",
        version=__version__,
        time=datetime.now(hub.settings.time_zone).isoformat(timespec="seconds"),
        services=services,
        unavailable=unavailable,
        warnings=[notice.message for notice in notices],
        notices=notices,
        facts=facts,
    )


async def _status(upstream: Upstream) -> ServiceStatus | None:
    try:
        return (await upstream.get("/status", timeout=_TIMEOUT_SECONDS)).read(ServiceStatus)
    except HubError:
        return None


async def _postgres(hub: Hub) -> Condition:
    try:
        await query(hub.pool, "SELECT 1")
    except Busy:
        pass
    except (HubError, psycopg.OperationalError):
        return "unavailable"
    return "ok"


async def _flower(hub: Hub) -> Condition:
    url = f"{hub.settings.flower_url}/flower/healthcheck"
    try:
        async with hub.http.get(url, timeout=aiohttp.ClientTimeout(total=_TIMEOUT_SECONDS)) as reply:
            return "ok" if reply.ok else "unavailable"
    except (aiohttp.ClientError, TimeoutError):
        return "unavailable"
