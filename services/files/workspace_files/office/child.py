"""The far end of `isolation`."""

import json
import resource
import sys
from importlib import import_module

from ai_workspace.api.documents import ExtractionFailed
from ai_workspace.api.errors import HubError, InvalidRequest, TooLarge
from ai_workspace.api.office import EditDocument
from ai_workspace.common.client import Json

_MEMORY_BYTES = 1024 * 1024 * 1024
# Each operation is a function of its name, in this module and for these types of file.
_OPERATIONS = {
    "create_docx": ("composing", ("docx",)),
    "replace_text": ("word", ("docx", "docm", "dotx")),
    "set_cells": ("sheets", ("xlsx", "xlsm", "xltx")),
    "select_pages": ("pdf", ("pdf",)),
}


def _answer(order: Json, data: bytes) -> tuple[Json, bytes]:
    if "edit" not in order:
        from workspace_files.office.images import preview

        return preview(data)
    request = EditDocument(**order["edit"])
    module, types = _OPERATIONS[request.operation]
    extension = request.path.rpartition(".")[2].lower()
    if extension not in types:
        raise InvalidRequest(f"{request.operation} works on these types: {', '.join(types)}.", field="path")
    if request.destination and not request.destination.lower().endswith(f".{extension}"):
        raise InvalidRequest("Give the destination the same extension.", field="destination")
    return {}, getattr(import_module(f"{__package__}.{module}"), request.operation)(request, data)


def _explained(error: Exception) -> HubError:
    if isinstance(error, HubError):
        return error
    if isinstance(error, MemoryError):
        return TooLarge("The file needs more memory than the limit allows.")
    return ExtractionFailed(
        f"The file could not be parsed ({type(error).__name__}). It may be damaged, or of another type."
    )


def main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    order = json.loads(sys.stdin.buffer.readline())
    try:
        reply, result = _answer(order, sys.stdin.buffer.read())
    except Exception as error:
        failure = _explained(error)
        reply, result = {"error": failure.body(), "status": failure.http_status}, b""
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n" + result)


if __name__ == "__main__":
    main()
