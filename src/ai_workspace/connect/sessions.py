"""What the hooks keep between the start of a client's session and its stops: a time and a flag, never any text."""

import json
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path

from ai_workspace.common.paths import write_whole

_KEPT_SECONDS = 30 * 24 * 3600


class Session(NamedTuple):
    started: str
    # It has saved something, or was asked to.
    is_settled: bool = False


def load(key: str) -> Session | None:
    try:
        return Session(**json.loads(_path(key).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def save(key: str, session: Session) -> None:
    write_whole(_path(key), json.dumps(session._asdict()).encode())


def drop_old() -> None:
    with suppress(OSError):
        for path in _path("").parent.iterdir():
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()


def _path(key: str) -> Path:
    name = sha256(key.encode(errors="replace")).hexdigest()[:32]
    return user_state_path("ai-workspace", appauthor=False) / "sessions" / name
