"""Runs one edit or preview in a child process, so that a bad file costs only itself."""

import json
import os
import subprocess
import sys
from threading import BoundedSemaphore

from ai_workspace.api.documents import ExtractionFailed
from ai_workspace.api.errors import HubError
from ai_workspace.api.office import EditDocument
from ai_workspace.common.client import Json
from workspace_files.sharing import Busy

_SECONDS = 40
_QUEUE_SECONDS = 15
_at_once = BoundedSemaphore(2)


def edit(request: EditDocument, data: bytes) -> bytes:
    return _ask({"edit": request.model_dump(mode="json", exclude_defaults=True)}, data)[1]


def preview(data: bytes) -> tuple[Json, bytes]:
    return _ask({}, data)


def _ask(order: Json, data: bytes) -> tuple[Json, bytes]:
    """Each way, a line of JSON and then the file."""
    if not _at_once.acquire(timeout=_QUEUE_SECONDS):
        raise Busy("Other documents and images are being worked on. Try again shortly.")
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.child"],
            input=json.dumps(order).encode() + b"\n" + data,
            # Libraries quote the file in their warnings.
            capture_output=True,
            env={name: value for name, value in os.environ.items() if not name.startswith("AIW_")},
            timeout=_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        raise ExtractionFailed(
            "The file needs more time or memory than the limits allow. Nothing was changed."
        ) from None
    finally:
        _at_once.release()
    line, _, result = done.stdout.partition(b"\n")
    reply = json.loads(line)
    if "error" in reply:
        raise HubError.from_body(reply["error"], reply["status"])
    return reply, result
