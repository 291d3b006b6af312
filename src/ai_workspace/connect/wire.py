"""HTTP for the hooks and the bridge. It uses the standard library, which loads several times faster than httpx."""

import json
from collections.abc import Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any, NamedTuple
from urllib.parse import SplitResult, unquote, urlencode, urlsplit

from ai_workspace.api.errors import HubError, Unavailable
from ai_workspace.connect.credentials import Credentials

Json = dict[str, Any]

# Away from home, the server's address often swallows a connection instead of refusing it.
_CONNECT_SECONDS = 4


class NotSent(Exception):
    """The server cannot have acted on the request."""


class NoAnswer(Exception):
    """The server may have acted on the request."""


class Api(NamedTuple):
    """The routes under /api/v1. A failure is raised as a HubError."""

    server: Credentials
    timeout: float

    def get(self, path: str, **query: object) -> Json:
        return self._call(f"{path}?{urlencode({name: value for name, value in query.items() if value})}", None)

    def post(self, path: str, body: Json) -> Json:
        return self._call(path, json.dumps(body).encode())

    def _call(self, path: str, body: bytes | None) -> Json:
        headers = {"Content-Type": "application/json"} if body else {}
        try:
            status, content = send(self.server, f"/api/v1{path}", body, headers, self.timeout)
            reply: Json = json.loads(content)
            if reply["ok"]:
                return reply
            raise HubError.from_body(reply, status)
        except (NotSent, NoAnswer, ValueError, KeyError, TypeError):
            raise unreachable(self.server) from None


def unreachable(server: Credentials) -> Unavailable:
    return Unavailable(f"No gateway answers at {server.url}. Check that it runs, then try again.")


def send(
    server: Credentials, path: str, body: bytes | None, headers: Mapping[str, str], timeout: float
) -> tuple[int, bytes]:
    """No redirect is followed."""
    address = urlsplit(server.url)
    sent = {"Authorization": f"Bearer {server.token}", "User-Agent": "ai-workspace", **headers}
    with closing(_connection(address, min(timeout, _CONNECT_SECONDS))) as connection:
        try:
            connection.connect()
        except (OSError, HTTPException):
            raise NotSent from None
        connection.sock.settimeout(timeout)
        try:
            # A server that refuses a large body may answer, and close, before all of it is sent.
            with suppress(BrokenPipeError, ConnectionResetError):
                connection.request("GET" if body is None else "POST", address.path + path, body, sent)
            reply = connection.getresponse()
            return reply.status, reply.read()
        except (OSError, HTTPException):
            raise NoAnswer from None


def _connection(address: SplitResult, timeout: float) -> HTTPConnection:
    # A proxy set for the internet is never handed a token in the clear.
    if address.scheme != "https":
        return HTTPConnection(address.hostname or "", address.port or 80, timeout)

    import ssl
    from base64 import b64encode
    from urllib.request import getproxies, proxy_bypass

    import truststore

    # As the rest of the CLI does, trusts the system's certificates, which include a home CA.
    trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    host, port = address.hostname or "", address.port or 443
    named = getproxies().get("https")
    if not named or proxy_bypass(address.netloc):
        return HTTPSConnection(host, port, timeout=timeout, context=trust)
    proxy = urlsplit(named if "//" in named else f"//{named}")
    connection = HTTPSConnection(proxy.hostname or "", proxy.port or 80, timeout=timeout, context=trust)
    login = b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
    connection.set_tunnel(host, port, {"Proxy-Authorization": f"Basic {login}"} if proxy.username else {})
    return connection
