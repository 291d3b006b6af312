"""Lets a burst of calls share one lookup of its token."""

import time

from psycopg.rows import DictRow

from ai_workspace.common.server.database import AsyncPool
from workspace_gateway.auth import tokens


class Leases:
    """It holds only tokens that were found, so it is no larger than their table."""

    def __init__(self) -> None:
        self._held: dict[bytes, tuple[float, DictRow]] = {}

    async def use(self, pool: AsyncPool, token: bytes) -> DictRow | None:
        # The lease counts from before the lookup, so it ends in time even if the token is revoked during that.
        key, now = tokens.digest(token), time.monotonic()
        if (held := self._held.get(key)) and now < held[0]:
            return held[1]
        if row := await tokens.use(pool, token):
            self._held[key] = now + tokens.LEASE_SECONDS, row
        return row
