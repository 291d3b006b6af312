"""Messages between an Extractor and its child: a JSON header and a body.

Not pickle, since the child parses files from anywhere and must not be able to run code in its parent.
"""

import json
import socket
import struct
import time
from typing import Any

_SIZES = struct.Struct("!QQ")


def send(channel: socket.socket, header: dict[str, Any], body: bytes, deadline: float | None = None) -> None:
    encoded = json.dumps(header).encode()
    for part in (_SIZES.pack(len(encoded), len(body)) + encoded, body):
        if part:
            _limit_wait(channel, deadline)
            channel.sendall(part)


def receive(channel: socket.socket, deadline: float | None = None) -> tuple[dict[str, Any], bytes]:
    """Raises EOFError when the other side has gone, and TimeoutError at the deadline."""
    header_size, body_size = _SIZES.unpack(_read(channel, _SIZES.size, deadline))
    return json.loads(_read(channel, header_size, deadline)), _read(channel, body_size, deadline)


def _read(channel: socket.socket, size: int, deadline: float | None) -> bytes:
    parts = []
    while size:
        _limit_wait(channel, deadline)
        part = channel.recv(min(size, 256 * 1024))
        if not part:
            raise EOFError
        parts.append(part)
        size -= len(part)
    return b"".join(parts)


def _limit_wait(channel: socket.socket, deadline: float | None) -> None:
    if deadline is not None:
        remaining = deadline - time.monotonic()
        if remaining <= 0:
            raise TimeoutError
        channel.settimeout(remaining)
