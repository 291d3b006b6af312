"""Runs pg_dump and pg_restore. The password goes in their environment, never on a command line."""

import os
import shutil
import subprocess
from pathlib import Path

from ai_workspace.api.errors import HubError, SetupError

_TIMEOUT_SECONDS = 6 * 3600


def program(folder: Path | None, name: str) -> str:
    if not (found := shutil.which(name, path=folder)):
        raise SetupError(f"{name} was not found. Set AIW_POSTGRES_PROGRAMS to the folder that has it.")
    return found


def run_program(folder: Path | None, name: str, *arguments: str, password: str = "") -> None:
    environment = {name: value for name, value in os.environ.items() if name == "PATH" or name.startswith("PGSSL")}
    try:
        done = subprocess.run(
            [program(folder, name), *arguments],
            env=environment | {"PGPASSWORD": password, "PGCONNECT_TIMEOUT": "10", "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise HubError(f"{name} did not end in {_TIMEOUT_SECONDS // 3600} hours.") from None
    if done.returncode:
        # Later lines can quote a row.
        raise HubError(done.stderr.decode(errors="replace").partition("\n")[0][:300] or f"{name} was stopped.")
