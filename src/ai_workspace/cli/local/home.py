"""AIW_HOME: where a local stack keeps all its state."""

import fcntl
import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from platformdirs import user_data_path

from ai_workspace.api.errors import SetupError
from ai_workspace.common.paths import expanded


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> Self:
        return cls(expanded(os.environ.get("AIW_HOME") or user_data_path("ai-workspace")).resolve())

    @property
    def secrets(self) -> Path:
        return self.path / "secrets"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def run(self) -> Path:
        return self.path / "run"

    @property
    def roots_file(self) -> Path:
        return self.path / "roots.json"

    @property
    def owner_token(self) -> str:
        return (self.secrets / "gateway" / "owner_token").read_text()

    def claim(self, url: str) -> IO[str]:
        """Marks the stack as running at `url` until the file is closed or this process ends."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            for folder in (self.secrets, self.logs, self.run):
                folder.mkdir(mode=0o700, exist_ok=True)
            lock = (self.run / "url").open("a+")
        except OSError as error:
            raise SetupError(
                f"Cannot write to {self.path}: {error.strerror}. Set AIW_HOME to another folder."
            ) from None
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            raise SetupError(f"A stack is already running in {self.path}. Stop it, or set another AIW_HOME.") from None
        lock.truncate(0)
        lock.write(url)
        lock.flush()
        return lock

    def running_url(self) -> str | None:
        try:
            lock = (self.run / "url").open()
        except OSError:
            return None
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return lock.read()
        return None
