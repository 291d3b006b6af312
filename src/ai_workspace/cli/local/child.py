"""Becomes one program of the stack: `python -m ai_workspace.cli.local.child SPEC.json`.

Arguments and settings travel in the file, so that no path needs quoting and no secret shows in a process list.
"""

import ctypes
import json
import os
import pwd
import shutil
import signal
import subprocess
import sys
from pathlib import Path

_PR_SET_PDEATHSIG = 1


def _prepare_postgres(folder: Path, initdb: str, password: str) -> str:
    """Returns the data folder's path as Postgres should use it, after making the cluster if there is none."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if os.geteuid() == 0:
        folder = _become_nobody_in(folder)
    data, draft, password_file = folder / "data", folder / "draft", folder / "password"
    if not data.exists():
        # Made under another name, so that an interrupted first start leaves nothing half-made.
        shutil.rmtree(draft, ignore_errors=True)
        password_file.write_text(password)
        options = ["--username=postgres", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"]
        command = [initdb, *options, f"--pwfile={password_file}", f"--pgdata={draft}"]
        failed = subprocess.run(command, check=False, close_fds=False, stdout=subprocess.DEVNULL).returncode
        password_file.unlink()
        if failed:
            sys.exit(failed)
        draft.rename(data)
    return str(data)


def _become_nobody_in(folder: Path) -> Path:
    """Postgres refuses to run as root. Returns a path to the folder that avoids its parents, which may be closed."""
    user = pwd.getpwnam("nobody")
    handle = os.open(folder, os.O_RDONLY)
    os.set_inheritable(handle, True)
    os.chown(folder, user.pw_uid, user.pw_gid)
    os.chdir("/")
    os.setgroups([])
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)
    return Path(f"/proc/self/fd/{handle}")


def main(spec_file: str) -> None:
    parent = os.getppid()
    spec = json.loads(Path(spec_file).read_text())
    environment = os.environ | spec["environment"]
    libc = ctypes.CDLL(None)
    if postgres := spec["postgres"]:
        environment["PGDATA"] = _prepare_postgres(Path(postgres["folder"]), postgres["initdb"], postgres["password"])
    if sys.platform == "linux":
        # End with the parent even if it is killed, so that the next start finds no strays.
        libc.prctl(_PR_SET_PDEATHSIG, signal.Signals[spec["stop_signal"]])
        if os.getppid() != parent:
            sys.exit(1)
    os.execve(spec["command"][0], spec["command"], environment)


if __name__ == "__main__":
    main(sys.argv[1])
