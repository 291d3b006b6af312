"""Runs one edit or preview in a child process, so that a bad file costs only itself."""

import json
import os
import subprocess
import sys
from threading import BoundedSemaphore

from ai_workspace.client import Json
from ai_workspace.contracts.documents import ExtractionFailed
from ai_workspace.contracts.office import EditDocument
from ai_workspace.errors import HubError

_SECONDS = 40
_at_once = BoundedSemaphore(2)


def edit(request: EditDocument, data: bytes) -> bytes:
    return _ask({"edit": request.model_dump(mode="json", exclude_defaults=True)}, data)[1]


def preview(data: bytes) -> tuple[Json, bytes]:
    return _ask({}, data)


def _ask(order: Json, data: bytes) -> tuple[Json, bytes]:
    """Each way, a line of JSON and then the file."""
    try:
        with _at_once:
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
    line, _, result = done.stdout.partition(b"\n")
    reply = json.loads(line)
    if "error" in reply:
        raise HubError.from_body(reply["error"], reply["status"])
    return reply, result
