"""Where a day starts and ends: TZ, or else the host's zone, or where that is UTC, the owner's.

The gateway names it in each call, and the other services take it from there.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from zoneinfo import ZoneInfo

import psycopg

from ai_workspace.api.errors import HubError
from ai_workspace.common.server.database import AsyncPool
from workspace_gateway.database import query
from workspace_gateway.settings import GatewaySettings
from workspace_gateway.upstream import Upstream

_FOLLOW_SECONDS = 10
_SAMPLES = [datetime(year, month, 20, tzinfo=UTC) for year in range(1975, 2036) for month in (1, 3, 7, 10)]


class HomeZone:
    def __init__(self, settings: GatewaySettings, pool: AsyncPool) -> None:
        self._settings, self._pool = settings, pool
        self._is_set = "time_zone" in settings.model_fields_set
        hosts = None if self._is_set else zone_in(settings.host_localtime)
        self._is_owners = not (self._is_set or hosts)
        settings.time_zone = hosts or settings.time_zone

    async def learn(self, zone: ZoneInfo) -> None:
        """A login on the server itself, or a browser that hides its zone, says UTC, and that teaches nothing."""
        if self._is_owners and zone.key != self._settings.time_zone.key and not _is_utc(zone):
            statement = "INSERT INTO owners_zone (name) VALUES (%s) ON CONFLICT (only_row) DO UPDATE SET name = %s"
            await query(self._pool, statement, [zone.key, zone.key])
            self._settings.time_zone = zone

    async def load(self) -> None:
        with suppress(HubError, psycopg.Error):
            before = self._settings.time_zone
            rows = await query(self._pool, "SELECT name FROM owners_zone") if self._is_owners else []
            if rows and self._settings.time_zone is before:
                self._settings.time_zone = ZoneInfo(rows[0]["name"])

    async def follow(self, services: Sequence[Upstream]) -> None:
        """Takes up what another replica learnt, and tells services that restarted and have had no call since."""
        while not self._is_set:
            calls = (service.get("/livez", timeout=2) for service in services)
            await asyncio.gather(*calls, return_exceptions=True)
            await asyncio.sleep(_FOLLOW_SECONDS)
            await self.load()


def zone_in(localtime: Path) -> ZoneInfo | None:
    """None for UTC. Mounted into a container, the file has lost its name, so the zone is known by its offsets."""
    try:
        with localtime.open("rb") as file:
            unnamed = ZoneInfo.from_file(file)
    except (OSError, ValueError):
        return None
    if _is_utc(unnamed):
        return None
    table = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8")
    names = [line.split("\t")[2] for line in table.splitlines() if not line.startswith("#")]
    names += [f"Etc/GMT{hours:+}" for hours in range(-14, 13)]
    wanted = [sample.astimezone(unnamed).utcoffset() for sample in _SAMPLES]

    def agreement(zone: ZoneInfo) -> int:
        return sum(at.astimezone(zone).utcoffset() == offset for at, offset in zip(_SAMPLES, wanted, strict=True))

    return max(map(ZoneInfo, names), key=agreement)


def _is_utc(zone: ZoneInfo) -> bool:
    return not any(sample.astimezone(zone).utcoffset() for sample in _SAMPLES)
