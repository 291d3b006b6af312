"""Writes a file whole or not at all."""

import os
from contextlib import suppress
from pathlib import Path

from ai_workspace.errors import SetupError


def write_whole(path: Path, content: bytes, *, mode: int = 0o600) -> None:
    """An existing file keeps its permissions, and a link into a dotfiles folder stays a link."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(target.stat().st_mode & 0o777 if target.exists() else mode)
        draft.replace(target)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None
