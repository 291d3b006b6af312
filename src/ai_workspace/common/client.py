"""A small blocking client for the gateway's REST API, and for the internal APIs, which answer in the same shapes."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self
from urllib.parse import quote

import httpx2
from pydantic import ValidationError

from ai_workspace.api.base import ModelT
from ai_workspace.api.errors import HubError, SetupError, Unavailable
from ai_workspace.api.operation import Operation, ReplyT

Json = dict[str, Any]


def read_reply(status: int, content: bytes, *, otherwise: HubError) -> Json:
    """Returns a success, raises the error that was sent, or raises `otherwise` when something else answered."""
    try:
        body = json.loads(content)
    except ValueError:
        raise otherwise from None
    if not isinstance(body, dict) or "ok" not in body:
        raise otherwise
    if not body["ok"]:
        raise HubError.from_body(body, status)
    return body


def read_as(model: type[ModelT], reply: Json) -> ModelT:
    try:
        return model.model_validate(reply)
    except ValidationError:
        advice = "Install the server's version of ai-workspace-hub here."
        raise SetupError(f"The call worked, but its reply is not in a form that is known here. {advice}") from None


class Client:
    def __init__(
        self,
        url: str,
        token: str,
        *,
        unreachable: str,
        timeout: float = 60,
        headers: Callable[[], dict[str, str]] = dict,
    ) -> None:
        """`unreachable` is the message to give when nothing of ours answers. `headers` is asked at each request."""
        self._unreachable = unreachable
        self._http = httpx2.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx2.Timeout(timeout, connect=5),
            event_hooks={"request": [lambda request: request.headers.update(headers())]},
            # A proxy set for the internet must not be handed the token for a server on this network.
            trust_env=url.startswith("https:"),
        )

    def call(self, operation: Operation[Any, ReplyT], /, **fields: Any) -> ReplyT:
        return read_as(operation.reply, self.send(operation, fields))

    def send(self, operation: Operation[Any, Any], fields: Json) -> Json:
        """Asks by the operation's REST route, and gives the reply as it was sent. The server checks the fields."""
        assert operation.route
        method, route = operation.route.split()
        in_path = {name: quote(str(fields[name]), safe="") for name in re.findall(r"\{(\w+)\}", route)}
        path, rest = route.format_map(in_path), {name: fields[name] for name in fields if name not in in_path}
        if method in ("GET", "DELETE"):
            return self.request(method, path, query=rest)
        return self.request(method, path, body=rest)

    def get(self, path: str, **query: Any) -> Json:
        return self.request("GET", path, query=query)

    def post(self, path: str, body: Any = None) -> Json:
        return self.request("POST", path, body=body)

    def request(self, method: str, path: str, *, body: Any = None, query: Mapping[str, Any] | None = None) -> Json:
        """`body` is sent as JSON, unless it is bytes."""
        is_raw = isinstance(body, bytes)
        try:
            reply = self._http.request(
                method,
                path,
                content=body if is_raw or body is None else json.dumps(body),
                headers={"Content-Type": "application/octet-stream" if is_raw else "application/json"},
                params={name: value for name, value in (query or {}).items() if value is not None},
            )
        except httpx2.TransportError:
            raise Unavailable(self._unreachable) from None
        return read_reply(reply.status_code, reply.content, otherwise=Unavailable(self._unreachable))

    def lines(self, path: str, body: Any) -> Iterator[bytes]:
        """Posts, and gives a long reply a line at a time."""
        try:
            with self._http.stream("POST", path, json=body) as reply:
                if not reply.is_success:
                    read_reply(reply.status_code, reply.read(), otherwise=Unavailable(self._unreachable))
                rest = b""
                # Not `iter_lines`, which would also split at the line separators of Unicode.
                for chunk in reply.iter_bytes():
                    *whole, rest = (rest + chunk).split(b"\n")
                    yield from whole
        except httpx2.TransportError:
            raise Unavailable(self._unreachable) from None

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
