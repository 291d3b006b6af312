"""Which paths an agent may name at all."""

import re

from ai_workspace.api.errors import InvalidRequest, NotAllowed
from workspace_files.beneath import composed
from workspace_files.blocked import is_blocked

_MAX_NAME_BYTES = 255


def is_usable(name: str) -> bool:
    """Not blocked, and a name that a reply can hold and a person can read."""
    return not is_blocked(name) and not re.search("[\x00-\x1f\x7f\\\\\u202a-\u202e\u2066-\u2069\ud800-\udfff]", name)


def folder_path(given: str, field: str = "path") -> str:
    """In NFC, with no empty step. "" is the project itself."""
    steps = [step for step in composed(given).split("/") if step not in ("", ".")]
    if given.startswith("/") or ".." in steps:
        raise NotAllowed("Give a path inside the project, with no leading / and no `..`.", field=field)
    if any(map(is_blocked, steps)):
        raise NotAllowed("This name is always blocked: it is of a kind that holds secrets or history.", field=field)
    if not all(is_usable(step) and len(step.encode()) <= _MAX_NAME_BYTES for step in steps):
        raise InvalidRequest("Use / between folders, no control characters, and names under 256 bytes.", field=field)
    return "/".join(steps)


def file_path(given: str, field: str = "path") -> str:
    if path := folder_path(given, field):
        return path
    raise InvalidRequest("Give a path inside the project.", field=field)


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")
