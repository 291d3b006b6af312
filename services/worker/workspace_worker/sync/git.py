"""Runs git: with no prompts, no hooks, none of the user's configuration, and a time limit."""

import fcntl
import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ai_workspace.api.errors import HubError, SetupError, Unavailable

_TIMEOUT_SECONDS = 900
_TRUST = b"[safe]\n\tdirectory = *\n"
_INHERITED = re.compile(r"PATH|TMPDIR|SSL_CERT_(FILE|DIR)|GIT_SSL_CAINFO|(?i:(https?|all|no)_proxy)")
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.logAllRefUpdates": "false",
    "core.ignoreCase": "false",
    "init.defaultBranch": "main",
    "gc.autoDetach": "false",
    "maintenance.auto": "false",
    "http.lowSpeedLimit": "100",
    "http.lowSpeedTime": "60",
}
_CAUSES = {
    r"host key verification failed|identification has changed": "The remote's SSH host key has changed.",
    r"permission denied \(|authentication failed|could not read username|error: 40[13]|read.only|write access": (
        "The remote refused this server's credentials. Give the deploy key write access, or bind again with a token "
        "that may read and write the repository's contents."
    ),
    r"not found|does not appear to be a git repository": "The remote has no such repository, or hides it.",
    r"could not resolve|connect|timed out|unreachable|too slow|error: 5\d\d": "The remote cannot be reached.",
}


class GitFailed(HubError):
    """The clone may be damaged."""

    code = "git_failed"


class RemoteFailed(HubError):
    code = "remote_failed"


class Git:
    def __init__(
        self, folder: Path, lock: IO[bytes], settings: Mapping[str, str], environment: Mapping[str, str]
    ) -> None:
        self.folder, self._lock, self._secret = folder, lock, environment.get("AIW_GIT_TOKEN")
        # Only a global file reaches the git that serves a remote in a folder, which another user may own.
        trust = folder.parent / "gitconfig"
        if not (trust.exists() and trust.read_bytes() == _TRUST):
            trust.write_bytes(_TRUST)
        self._environment = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)} | {
            "HOME": str(folder.parent),
            "LC_ALL": "C",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": str(trust),
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_ALLOW_PROTOCOL": "https:http:ssh:file",
            "GIT_LITERAL_PATHSPECS": "1",
            **environment,
        }
        for number, (name, value) in enumerate({**_SETTINGS, **settings}.items()):
            self._environment |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
            self._environment["GIT_CONFIG_COUNT"] = str(number + 1)

    def run(self, *arguments: str, stdin: bytes | IO[bytes] = b"", git_dir: Path | None = None) -> bytes:
        done = self.attempt(*arguments, stdin=stdin, git_dir=git_dir)
        if done.returncode:
            raise GitFailed(self.explain(done))
        return done.stdout

    def attempt(
        self, *arguments: str, stdin: bytes | IO[bytes] = b"", git_dir: Path | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            process = subprocess.Popen(
                ["git", *arguments],
                cwd=self.folder.parent,
                env=self._environment | {"GIT_DIR": str(git_dir or self.folder)},
                stdin=subprocess.PIPE if isinstance(stdin, bytes) else stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # A git that outlives a killed worker keeps the lock until it ends.
                pass_fds=[self._lock.fileno()],
                start_new_session=True,
            )
        except FileNotFoundError:
            raise SetupError("Sync needs git. Install it on the server.") from None
        with process:
            try:
                output = process.communicate(stdin if isinstance(stdin, bytes) else None, _TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise Unavailable(f"git {arguments[0]} did not end in {_TIMEOUT_SECONDS // 60} minutes.") from None
        return subprocess.CompletedProcess(arguments, process.returncode, *output)

    def explain(self, done: subprocess.CompletedProcess[bytes]) -> str:
        said = " ".join(done.stderr.decode(errors="replace").split())
        said = said.replace(self._secret, "…") if self._secret else said
        cause = next((cause for pattern, cause in _CAUSES.items() if re.search(pattern, said, re.IGNORECASE)), "")
        return f"{cause} Nothing is lost, and the next sync tries again. git {done.args[0]} said: {said[:300]}".strip()


@contextmanager
def locked(folder: Path, wait_seconds: float) -> Iterator[IO[bytes]]:
    """The sole right to the clone. While it is held, any lock file of git's own in there is stale."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    deadline = time.monotonic() + wait_seconds
    with (folder / "lock").open("ab") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise Unavailable("Another sync is still at work. Try again when it has ended.") from None
                time.sleep(0.05)
        try:
            yield lock
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)
