"""The process that reads files, started by an Extractor with a socket as its standard input."""

import contextlib
import json
import math
import os
import pkgutil
import resource
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection
from typing import Any

from .model import MIB, Limits, explain
from .offline import go_offline

# Python seldom gives memory back, so a child that has grown past this is replaced.
_GROWN_BYTES = 200 * MIB


def main() -> None:
    limits = Limits(**json.loads(sys.argv[1]))
    threading.Thread(target=_die_with, args=(int(sys.argv[2]),), daemon=True).start()
    go_offline()
    _restrict(limits)
    channel = Connection(0)
    with contextlib.suppress(EOFError, OSError):
        while True:
            _serve_one(channel, limits)


def _serve_one(channel: Connection, limits: Limits) -> None:
    reply, body = _answer(json.loads(channel.recv_bytes()), channel.recv_bytes(), limits)
    channel.send_bytes(json.dumps(reply).encode())
    channel.send_bytes(body)


def _answer(request: dict[str, Any], data: bytes, limits: Limits) -> tuple[dict[str, Any], bytes]:
    # The parent keeps the time. This ends an orphan that is stuck in C code, where no thread can run.
    signal.alarm(math.ceil(request["seconds"]) + 5)
    try:
        function = pkgutil.resolve_name(request["function"])
        fields, body = function(data, request["filename"], limits, **request["arguments"])
        return {"fields": fields, "worn": _has_grown()}, body
    except Exception as cause:
        error = explain(cause)
        return {"error": (error.reason, error.message), "worn": error.reason == "too_large" or _has_grown()}, b""
    finally:
        signal.alarm(0)


def _restrict(limits: Limits) -> None:
    for kind, value in ((resource.RLIMIT_DATA, limits.memory_bytes), (resource.RLIMIT_CORE, 0)):
        with contextlib.suppress(ValueError, OSError):  # The limit is lower already, or the system has none.
            resource.setrlimit(kind, (value, value))


def _has_grown() -> bool:
    # Not ru_maxrss, which on Linux starts from the size of the parent.
    import psutil

    return bool(psutil.Process().memory_info().rss > _GROWN_BYTES)


def _die_with(parent: int) -> None:
    """Not PR_SET_PDEATHSIG, which fires when the thread that started this process ends."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os.killpg(os.getpid(), signal.SIGKILL)  # The group includes a running tesseract.


if __name__ == "__main__":
    main()
