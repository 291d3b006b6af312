"""The owner's browser sessions. They live in Postgres, so every replica knows them."""

import hmac
import secrets
from dataclasses import dataclass
from datetime import timedelta

from starlette.requests import HTTPConnection
from starlette.responses import Response

from workspace_gateway.auth.origins import is_https
from workspace_gateway.database import query
from workspace_gateway.hub import Hub

LIFETIME = timedelta(days=30)


@dataclass(frozen=True)
class Session:
    secret: str

    @property
    def csrf_token(self) -> str:
        return _mac(self.secret, "csrf").hex()


async def start(hub: Hub, request: HTTPConnection, response: Response) -> None:
    secret, secure = secrets.token_urlsafe(32), is_https(request.headers)
    await query(
        hub.pool,
        """WITH expired AS (DELETE FROM sessions WHERE expires_at < now())
           INSERT INTO sessions VALUES (%s, now() + %s)""",
        [_mac(hub.owner_token, secret), LIFETIME],
    )
    # Lax, so that a link in a chat opens signed in.
    seconds = int(LIFETIME.total_seconds())
    response.set_cookie(_cookie_name(hub, secure), secret, seconds, secure=secure, httponly=True, samesite="lax")


async def find(hub: Hub, request: HTTPConnection) -> Session | None:
    for secret in _secrets_sent(hub, request):
        statement = "SELECT 1 FROM sessions WHERE digest = %s AND expires_at > now()"
        if await query(hub.pool, statement, [_mac(hub.owner_token, secret)]):
            return Session(secret)
    return None


async def end(hub: Hub, request: HTTPConnection, response: Response) -> None:
    digests = [_mac(hub.owner_token, secret) for secret in _secrets_sent(hub, request)]
    await query(hub.pool, "DELETE FROM sessions WHERE digest = ANY(%s)", [digests])
    secure = is_https(request.headers)
    response.delete_cookie(_cookie_name(hub, secure), secure=secure, httponly=True)


async def end_all(hub: Hub) -> None:
    await query(hub.pool, "DELETE FROM sessions")


def _secrets_sent(hub: Hub, request: HTTPConnection) -> list[str]:
    return [secret for secure in (True, False) if (secret := request.cookies.get(_cookie_name(hub, secure)))]


def _cookie_name(hub: Hub, secure: bool) -> str:
    """Cookies ignore ports, and HTTP may not overwrite a secure one: each stack and each scheme needs its own name."""
    stack = _mac(hub.settings.internal_secret, "cookie name").hex()[:8]
    return f"{'__Host-' if secure else ''}aiw_session_{stack}"


def _mac(key: str, text: str) -> bytes:
    return hmac.digest(key.encode(), text.encode(), "sha256")
