"""The limit on failed sign-ins, counted in Postgres for all replicas."""

from datetime import timedelta

from ai_workspace.errors import HubError
from ai_workspace.server.database import AsyncPool
from workspace_gateway.database import query

MAX_ATTEMPTS = 10
WINDOW = timedelta(minutes=5)


class TooManyAttempts(HubError):
    code, http_status, retryable = "too_many_attempts", 429, True


async def count(pool: AsyncPool, address: str) -> None:
    """Call it before the token is checked, so that attempts made at once cannot outrun the limit."""
    await query(pool, "DELETE FROM sign_in_attempts WHERE since < now() - %s", [WINDOW])
    [row] = await query(
        pool,
        """INSERT INTO sign_in_attempts AS earlier VALUES (%s, now(), 1)
           ON CONFLICT (address) DO UPDATE SET attempts = earlier.attempts + 1 RETURNING attempts""",
        [address],
    )
    if row["attempts"] > MAX_ATTEMPTS:
        raise TooManyAttempts("Too many failed attempts. Wait five minutes, then try again.")


async def clear(pool: AsyncPool, address: str) -> None:
    await query(pool, "DELETE FROM sign_in_attempts WHERE address = %s", [address])
