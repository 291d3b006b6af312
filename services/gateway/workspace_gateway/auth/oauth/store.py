"""Each step is one statement, so that two replicas cannot both spend a code."""

import secrets
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from psycopg.rows import DictRow

from ai_workspace.common.server.database import AsyncPool
from workspace_gateway.auth.tokens import digest, new_secret, use_where
from workspace_gateway.database import query

ACCESS_LIFETIME = timedelta(hours=1)
_REFRESH_LIFETIME = timedelta(days=90)
# Hosted clients refresh in parallel with one token, in bursts that last over a minute.
_REFRESH_GRACE = timedelta(minutes=5)
_CODE_LIFETIME = timedelta(minutes=5)
_UNAPPROVED_LIFETIME = timedelta(days=7)


class Pair(NamedTuple):
    access: str
    refresh: str


async def add_client(
    pool: AsyncPool, name: str, redirect_uris: Sequence[str], secret: str | None, *, client_id: str = ""
) -> DictRow:
    await query(
        pool,
        """DELETE FROM oauth_clients WHERE created_at < now() - %s
           AND NOT EXISTS (SELECT FROM oauth_grants WHERE client_id = oauth_clients.id)
           AND NOT EXISTS (SELECT FROM oauth_codes WHERE client_id = oauth_clients.id AND expires_at > now())""",
        [_UNAPPROVED_LIFETIME],
    )
    values = [client_id or secrets.token_hex(16), digest(secret) if secret else None, name, list(redirect_uris)]
    statement = """INSERT INTO oauth_clients VALUES (%s, %s, %s, %s) ON CONFLICT (id) DO UPDATE
                   SET name = excluded.name, redirect_uris = excluded.redirect_uris, created_at = now() RETURNING *"""
    [row] = await query(pool, statement, values)
    return row


async def find_client(pool: AsyncPool, client_id: str) -> DictRow | None:
    if not (client_id.isascii() and client_id.isprintable()):
        return None
    return _only(await query(pool, "SELECT * FROM oauth_clients WHERE id = %s", [client_id]))


async def add_code(
    pool: AsyncPool, client_id: str, redirect_uri: str, challenge: str, resource: str, name: str, scopes: Sequence[str]
) -> str:
    code, token_id = new_secret(), secrets.token_hex(6)
    await query(
        pool,
        """WITH old AS (DELETE FROM oauth_codes WHERE expires_at < now() - interval '1 day')
           INSERT INTO oauth_codes VALUES (%s, %s, %s, %s, %s, %s, %s, %s, now() + %s)""",
        [digest(code), client_id, redirect_uri, challenge, resource, token_id, name, sorted(scopes), _CODE_LIFETIME],
    )
    return code


async def spend_code(pool: AsyncPool, code: str, client_id: str) -> DictRow | None:
    statement = """UPDATE oauth_codes SET uses = uses + 1 WHERE digest = %s AND client_id = %s
                   RETURNING *, expires_at > now() AS is_live"""
    return _only(await query(pool, statement, [digest(code), client_id]))


async def add_grant(pool: AsyncPool, code: DictRow, vendor: str) -> Pair:
    pair = Pair(new_secret(), new_secret())
    await query(
        pool,
        """WITH token AS (
               INSERT INTO tokens (id, digest, name, scopes, vendor, capabilities)
               VALUES (%(token_id)s, %(nothing)s, %(name)s, %(scopes)s, %(vendor)s, '{}')
           ), granted AS (INSERT INTO oauth_grants VALUES (%(token_id)s, %(client_id)s, %(resource)s))
           INSERT INTO oauth_tokens VALUES (%(access)s, %(token_id)s, 'access', now() + %(access_for)s),
                                           (%(refresh)s, %(token_id)s, 'refresh', now() + %(refresh_for)s)""",
        code | {"nothing": secrets.token_bytes(32), "vendor": vendor} | _values_of(pair),
    )
    return pair


async def find_token(pool: AsyncPool, token: str, client_id: str) -> DictRow | None:
    statement = """SELECT token_id, kind, resource, scopes
                   FROM oauth_tokens JOIN oauth_grants USING (token_id) JOIN tokens ON tokens.id = token_id
                   WHERE oauth_tokens.digest = %s AND client_id = %s AND expires_at > now() AND revoked_at IS NULL"""
    return _only(await query(pool, statement, [digest(token), client_id]))


async def rotate(pool: AsyncPool, refresh_token: str) -> Pair | None:
    """None when the token was first used longer ago than the grace."""
    pair = Pair(new_secret(), new_secret())
    await query(pool, "DELETE FROM oauth_tokens WHERE expires_at < now()")
    added = await query(
        pool,
        """WITH old AS (
               UPDATE oauth_tokens SET spent_at = coalesce(spent_at, now())
               WHERE digest = %(old)s AND coalesce(spent_at, now()) > now() - %(grace)s RETURNING token_id)
           INSERT INTO oauth_tokens
           SELECT %(access)s, token_id, 'access', now() + %(access_for)s FROM old
           UNION ALL SELECT %(refresh)s, token_id, 'refresh', now() + %(refresh_for)s FROM old
           RETURNING 1""",
        {"old": digest(refresh_token), "grace": _REFRESH_GRACE} | _values_of(pair),
    )
    return pair if added else None


async def end_grant(pool: AsyncPool, token_id: str) -> None:
    await query(pool, "UPDATE tokens SET revoked_at = now() WHERE id = %s AND revoked_at IS NULL", [token_id])


async def use(pool: AsyncPool, access_token: bytes, resource: str) -> DictRow | None:
    """The grant's row of tokens."""
    where = """id = (SELECT token_id FROM oauth_tokens JOIN oauth_grants USING (token_id)
                     WHERE digest = %s AND kind = 'access' AND expires_at > now() AND resource = %s)"""
    return await use_where(pool, where, digest(access_token), resource)


async def client_names(pool: AsyncPool) -> dict[str, str]:
    """For each token that is a grant, what its client calls itself."""
    rows = await query(pool, "SELECT token_id, name FROM oauth_grants JOIN oauth_clients ON id = client_id")
    return {row["token_id"]: row["name"] for row in rows}


def _values_of(pair: Pair) -> dict[str, object]:
    digests: dict[str, object] = {"access": digest(pair.access), "refresh": digest(pair.refresh)}
    return digests | {"access_for": ACCESS_LIFETIME, "refresh_for": _REFRESH_LIFETIME}


def _only(rows: list[DictRow]) -> DictRow | None:
    return rows[0] if rows else None
