"""Attempts to sign in and to use OAuth, counted in Postgres for all replicas."""

from datetime import timedelta

from ai_workspace.api.errors import HubError
from ai_workspace.common.server.database import AsyncPool
from workspace_gateway.database import query

MAX_ATTEMPTS = 10
WINDOW = timedelta(minutes=5)


class TooManyAttempts(HubError):
    code, http_status, retryable = "too_many_attempts", 429, True


async def count(pool: AsyncPool, action: str, address: str) -> int:
    """How many there have been in this window, with this one."""
    await query(pool, "DELETE FROM attempts WHERE since < now() - %s", [WINDOW])
    [row] = await query(
        pool,
        """INSERT INTO attempts AS earlier VALUES (%s, %s, now(), 1)
           ON CONFLICT (action, address) DO UPDATE SET attempts = earlier.attempts + 1 RETURNING attempts""",
        [action, address],
    )
    return int(row["attempts"])


async def count_sign_in(pool: AsyncPool, address: str) -> None:
    """Call it before the token is checked, so that attempts made at once cannot outrun the limit."""
    if await count(pool, "sign_in", address) > MAX_ATTEMPTS:
        raise TooManyAttempts("Too many failed attempts. Wait five minutes, then try again.")


async def clear_sign_ins(pool: AsyncPool, address: str) -> None:
    await query(pool, "DELETE FROM attempts WHERE action = 'sign_in' AND address = %s", [address])
