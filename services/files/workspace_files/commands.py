"""The service's end of the runner's socket."""

import json
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ai_workspace.api.causes import Cause
from ai_workspace.api.jobs import JobState
from ai_workspace.api.projects import CommandsCondition
from ai_workspace.sensitive import mask_document
from workspace_files.runner.execution import Order

_KEPT_CHARACTERS = 32_000
# More is masked than is kept, since a key's first line or a column's heading can lie before the cut.
_JUDGED_CHARACTERS = 8 * _KEPT_CHARACTERS
_GREETING_SECONDS = 2
_GRACE_SECONDS = 30
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_STOPPED = {
    "time": Cause.TIME_LIMIT,
    "output": "It was stopped after 2 MiB of output.",
    "unconfined": "It was not run: the runner can no longer confine it.",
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

    def condition(self) -> CommandsCondition:
        try:
            with self.call() as (_, _, condition):
                return condition
        except (OSError, ValueError):
            return "unavailable"

    @contextmanager
    def call(self) -> Iterator[tuple[socket.socket, BinaryIO, CommandsCondition]]:
        with socket.socket(socket.AF_UNIX) as line, line.makefile("rb") as replies:
            line.settimeout(_GREETING_SECONDS)
            line.connect(str(self._address))
            yield line, replies, json.loads(replies.readline())["condition"]


class Command:
    """One running command. Other threads read its output so far, and stop it."""

    def __init__(self, project_id: str, order: Order) -> None:
        self.project_id = project_id
        self.why_stopped = ""
        self._order = order
        self._printed = ""
        self._line: socket.socket | None = None

    def output_so_far(self) -> str:
        """Whole lines, because half a secret is not recognised."""
        printed = self._printed
        return _shown(printed[: max(printed.rfind("\n"), printed.rfind("\r")) + 1])[-_KEPT_CHARACTERS:]

    def run(self, runner: Runner) -> Ending:
        last: dict[str, Any] = {}
        with suppress(OSError, ValueError), runner.call() as (line, replies, _):
            self._line = line
            if not self.why_stopped:
                line.settimeout(self._order.seconds + _GRACE_SECONDS)
                line.sendall(json.dumps(vars(self._order)).encode() + b"\n")
                while "output" in (last := json.loads(replies.readline())):
                    self._printed = (self._printed + last["output"])[-_JUDGED_CHARACTERS:]
        shown, remarks = _shown(self._printed), ""
        if len(shown) > _KEPT_CHARACTERS:
            remarks += f" Only the last {_KEPT_CHARACTERS:,} characters of its output are kept."
        if withheld := last.get("withheld"):
            remarks += f" These are blocked, and were kept from it: {', '.join(map(repr, withheld))}."
        output = shown[-_KEPT_CHARACTERS:]
        if (exit_code := last.get("exit_code")) is not None:
            failure = f"It ended with exit code {exit_code}." if exit_code else ""
            return Ending("failed" if exit_code else "done", (failure + remarks).strip(), output, exit_code)
        if self.why_stopped:
            return Ending("cancelled", self.why_stopped + remarks, output)
        return Ending("failed", _STOPPED.get(last.get("stopped", ""), _LOST) + remarks, output)

    def stop(self, why: str) -> None:
        self.why_stopped = why
        if self._line:
            # Only our half: the runner answers once every process has ended.
            with suppress(OSError):
                self._line.shutdown(socket.SHUT_WR)


@lru_cache(maxsize=2)
def _shown(printed: str) -> str:
    """Without colours, which would come between a name and its secret."""
    return mask_document(_COLOUR.sub("", printed).replace("\0", "\ufffd"))[0]
