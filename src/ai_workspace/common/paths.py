"""Paths as people type them, and files written whole or not at all."""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ai_workspace.api.errors import SetupError


def expanded(given: str | Path) -> Path:
    """As in a shell, a `~name` that is nobody's home stays as it is."""
    try:
        return Path(given).expanduser()
    except (RuntimeError, ValueError):
        return Path(given)


def write_whole(
    path: Path,
    content: bytes | Iterable[bytes],
    *,
    mode: int = 0o600,
    keep_mode: bool = True,
    folder_mode: int | None = 0o777,
) -> None:
    """A link stays a link, and a pipe or device is written to in place.

    With `keep_mode`, an existing file keeps its permissions and owner. With no `folder_mode`, no folder is made.
    """
    parts = [content] if isinstance(content, bytes) else content
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as file:
                file.writelines(parts)
            return
        target = Path(os.path.realpath(path))
        if folder_mode is not None:
            target.parent.mkdir(mode=folder_mode, parents=True, exist_ok=True)
        _replace(target, parts, mode, keep_mode)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None


def _replace(target: Path, parts: Iterable[bytes], mode: int, keep_mode: bool) -> None:
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        before = target.stat() if keep_mode and target.exists() else None
        draft.chmod(before.st_mode & 0o777 if before else mode)
        if before and sys.platform != "win32":
            with suppress(OSError):
                os.chown(draft, before.st_uid, before.st_gid)
        _move(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _move(draft: Path, target: Path) -> None:
    # Windows refuses while another program, such as a virus scanner, has either file open.
    for pause in (0.01, 0.03, 0.1, 0.3) if sys.platform == "win32" else ():
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)
