"""A file whose age tells the container's health check that the indexer's heart beats."""

import os
import time
import zlib
from pathlib import Path

_MAX_AGE_SECONDS = 30


def _path() -> Path:
    # In memory, so that a beat is no write to a disk. Without containers, several stacks share the folder.
    stack = zlib.crc32(os.fsencode(os.environ.get("AIW_SECRETS_DIR", "")))
    return Path("/dev/shm", f"aiw-indexer-{os.getuid()}-{stack:08x}")


def mark_alive() -> None:
    descriptor = os.open(_path(), os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        os.utime(descriptor)
    finally:
        os.close(descriptor)


def mark_stopped() -> None:
    _path().unlink(missing_ok=True)


def is_alive() -> bool:
    try:
        return time.time() - _path().stat().st_mtime < _MAX_AGE_SECONDS
    except OSError:
        return False
