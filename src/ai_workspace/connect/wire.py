"""HTTP for the hooks and the bridge. It uses the standard library, which loads several times faster than httpx."""

import json
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib import request
from urllib.error import URLError
from urllib.parse import urlencode

from ai_workspace.common.errors import HubError, Unavailable
from ai_workspace.connect.credentials import Credentials

Json = dict[str, Any]


class NotSent(Exception):
    """The server cannot have acted on the request."""


class NoAnswer(Exception):
    """The server may have acted on the request."""


def unreachable(server: Credentials) -> Unavailable:
    return Unavailable(f"No gateway answers at {server.url}. Check that it runs, then try again.")


def send(
    server: Credentials, path: str, body: bytes | None, headers: Mapping[str, str], timeout: float
) -> tuple[int, bytes]:
    # No redirect is followed, and a proxy set for the internet is never handed a token in the clear.
    opener = request.OpenerDirector()
    if server.url.startswith("https:"):
        opener.add_handler(request.ProxyHandler())
        opener.add_handler(request.HTTPSHandler(context=_system_trust()))
    opener.add_handler(request.HTTPHandler())
    opener.add_handler(request.UnknownHandler())
    sent = {"Authorization": f"Bearer {server.token}", "User-Agent": "ai-workspace", **headers}
    try:
        with opener.open(request.Request(server.url + path, body, sent), timeout=timeout) as reply:
            return reply.status, reply.read()
    except URLError:
        raise NotSent from None
    except (OSError, HTTPException):
        raise NoAnswer from None


def get(server: Credentials, path: str, timeout: float, **query: object) -> Json:
    try:
        status, content = send(server, f"/api/v1{path}?{urlencode(query)}", None, {}, timeout)
        reply: Json = json.loads(content)
        if reply["ok"]:
            return reply
        raise HubError.from_body(reply, status)
    except (NotSent, NoAnswer, ValueError, KeyError, TypeError):
        raise unreachable(server) from None


def _system_trust() -> Any:
    """As the rest of the CLI does, trusts the system's certificates, which include a home CA."""
    import ssl

    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
