import asyncio
import secrets
from contextlib import suppress
from hashlib import sha256
from typing import LiteralString

from psycopg.errors import DiskFull
from psycopg.rows import DictRow

from ai_workspace.api.errors import NotFound
from ai_workspace.api.tokens import CreateToken, NewToken, TokenInfo, TokenReply
from ai_workspace.common.server.database import AsyncPool
from workspace_gateway.database import query

# A replica trusts a lookup for this long. Revoking outwaits it, so that none takes the token after the answer.
LEASE_SECONDS = 0.5


def new_secret() -> str:
    """In the one form that memory knows, and refuses to store."""
    return "aiw_" + secrets.token_hex(32)


def digest(secret: str | bytes) -> bytes:
    return sha256(secret.encode(errors="replace") if isinstance(secret, str) else secret).digest()


async def create(pool: AsyncPool, request: CreateToken) -> NewToken:
    token = new_secret()
    [row] = await query(
        pool,
        """INSERT INTO tokens (id, digest, name, scopes, vendor, capabilities)
           VALUES (%s, %s, %s, %s, %s, %s) RETURNING *""",
        [
            secrets.token_hex(6),
            digest(token),
            request.name,
            sorted(set(request.scopes)),
            request.vendor,
            request.capabilities,
        ],
    )
    return NewToken(**row, token=token)


async def use(pool: AsyncPool, token: bytes) -> DictRow | None:
    return await use_where(pool, "digest = %s", digest(token))


async def use_where(pool: AsyncPool, where: LiteralString, *values: object) -> DictRow | None:
    rows = await query(
        pool,
        f"""SELECT id, name, scopes, vendor, capabilities, last_used_at > now() - interval '1 minute' AS used_lately
            FROM tokens WHERE revoked_at IS NULL AND {where}""",
        values,
    )
    if rows and not rows[0]["used_lately"]:
        # Agents can still read.
        with suppress(DiskFull):
            await query(pool, "UPDATE tokens SET last_used_at = now() WHERE id = %s", [rows[0]["id"]])
    return rows[0] if rows else None


async def list_all(pool: AsyncPool) -> list[TokenInfo]:
    return [TokenInfo(**row) for row in await query(pool, "SELECT * FROM tokens ORDER BY created_at")]


async def revoke(pool: AsyncPool, token_id: str) -> TokenReply:
    rows = await query(
        pool, "UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE id = %s RETURNING *", [token_id]
    )
    if not rows:
        raise NotFound("No token has this id. List the tokens to see their ids.", field="token_id")
    await asyncio.sleep(LEASE_SECONDS)
    return TokenReply(**rows[0])
