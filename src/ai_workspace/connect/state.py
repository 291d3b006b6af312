"""Small records that the hooks and the bridge keep on this machine. Each is replaced whole, so none needs a lock."""

import json
import os
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_state_path

from ai_workspace.api.errors import SetupError
from ai_workspace.common.paths import write_whole

Kind = Literal["sessions", "briefings", "transcripts", "answers"]

_EXPIRING: tuple[Kind, ...] = ("sessions", "briefings", "transcripts")
_KEPT_SECONDS = 30 * 24 * 3600


def digest(*facts: object) -> str:
    return sha256("\n".join(map(str, facts)).encode(errors="replace")).hexdigest()[:32]


def folder(name: str) -> Path:
    return user_state_path("ai-workspace", appauthor=False) / name


def read(kind: Kind, key: str) -> dict[str, Any]:
    return _read(folder(kind) / digest(key))


def write(kind: Kind, key: str, record: dict[str, Any]) -> bool:
    """False on a full or read-only disk."""
    try:
        write_whole(folder(kind) / digest(key), json.dumps(record).encode(), folder_mode=0o700)
    except SetupError:
        return False
    return True


def remove(kind: Kind, key: str) -> None:
    with suppress(OSError):
        (folder(kind) / digest(key)).unlink()


def written_since(kind: Kind, since: float, limit: int) -> list[dict[str, Any]]:
    """Newest first."""
    return [_read(path) for at, path in sorted(_files(kind), reverse=True)[:limit] if at >= since]


def drop_old() -> None:
    for at, path in (each for kind in _EXPIRING for each in _files(kind)):
        if at < time.time() - _KEPT_SECONDS:
            with suppress(OSError):
                path.unlink()


def _files(kind: Kind) -> list[tuple[float, Path]]:
    found = []
    with suppress(OSError), os.scandir(folder(kind)) as entries:
        for entry in entries:
            with suppress(OSError):
                found.append((entry.stat().st_mtime, Path(entry.path)))
    return found


def _read(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}
