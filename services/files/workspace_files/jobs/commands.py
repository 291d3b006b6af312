"""The service's end of the runner's socket."""

import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

from ai_workspace.api.jobs import JobState
from workspace_files.runner.execution import Order

_KEPT_CHARACTERS = 32_000
_GREETING_SECONDS = 2
_GRACE_SECONDS = 30
_STOPPED = {
    "time": "It was stopped at the time limit.",
    "output": "It was stopped after 2 MiB of output.",
    "unconfined": "It was not run: it was approved as confined, and the runner can no longer confine it.",
    "not_started": "It could not be started. The project's folder may be gone, or the image may have no /bin/sh.",
}
_LOST = "The runner stopped answering. The command may have run in part."


class Ending(NamedTuple):
    state: JobState
    message: str
    output: str
    exit_code: int | None = None


class Runner:
    def __init__(self, address: Path) -> None:
        self._address = address

    def condition(self) -> Literal["confined", "unconfined", "unavailable"]:
        try:
            with self.call() as (_, _, confined):
                return "confined" if confined else "unconfined"
        except (OSError, ValueError):
            return "unavailable"

    @contextmanager
    def call(self) -> Iterator[tuple[socket.socket, BinaryIO, bool]]:
        with socket.socket(socket.AF_UNIX) as line, line.makefile("rb") as replies:
            line.settimeout(_GREETING_SECONDS)
            line.connect(str(self._address))
            yield line, replies, json.loads(replies.readline())["confined"]


class Command:
    """One running command. Other threads read its output so far, and stop it."""

    def __init__(self, project_id: str, order: Order) -> None:
        self.project_id = project_id
        self.output = ""
        self.why_stopped = ""
        self._order = order
        self._cut = False
        self._line: socket.socket | None = None

    def run(self, runner: Runner) -> Ending:
        last: dict[str, Any] = {}
        with suppress(OSError, ValueError), runner.call() as (line, replies, _):
            self._line = line
            if not self.why_stopped:
                line.settimeout(self._order.seconds + _GRACE_SECONDS)
                line.sendall(json.dumps(vars(self._order)).encode() + b"\n")
                while "output" in (last := json.loads(replies.readline())):
                    output = self.output + last["output"].replace("\0", "\ufffd")
                    self._cut |= len(output) > _KEPT_CHARACTERS
                    self.output = output[-_KEPT_CHARACTERS:]
        cut = f" Only the last {_KEPT_CHARACTERS:,} characters of its output are kept." if self._cut else ""
        if (exit_code := last.get("exit_code")) is not None:
            failure = f"It ended with exit code {exit_code}." if exit_code else ""
            return Ending("failed" if exit_code else "done", (failure + cut).strip(), self.output, exit_code)
        if self.why_stopped:
            return Ending("cancelled", self.why_stopped + cut, self.output)
        return Ending("failed", _STOPPED.get(last.get("stopped", ""), _LOST) + cut, self.output)

    def stop(self, why: str) -> None:
        self.why_stopped = why
        if self._line:
            # Only our half: the runner answers once every process has ended.
            with suppress(OSError):
                self._line.shutdown(socket.SHUT_WR)
