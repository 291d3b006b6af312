"""Watches one command, in a process of its own, until it ends or meets a limit."""

import codecs
import os
import select
import socket
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from workspace_files.beneath import open_folder
from workspace_files.runner import processes
from workspace_files.runner.confinement import Confinement

MAX_OUTPUT_BYTES = 2 * 1024 * 1024

Send = Callable[[dict[str, object]], None]


@dataclass(frozen=True)
class Order:
    project: str
    folders: list[str]
    command: str
    seconds: float
    # What the owner was told when the command was approved.
    confined: bool


def execute(order: Order, projects: Path, confinement: Confinement, caller: socket.socket, send: Send) -> None:
    if order.confined and not confinement.is_complete:
        return send({"exit_code": None, "stopped": "unconfined"})
    processes.adopt_orphans()
    with TemporaryDirectory(prefix="command-", ignore_cleanup_errors=True) as scratch:
        try:
            shell = _start(order, projects, confinement, scratch)
        except (OSError, subprocess.SubprocessError):
            return send({"exit_code": None, "stopped": "not_started"})
        assert shell.stdout
        output = _Output(shell.stdout.fileno(), send)
        try:
            stopped = _watch(shell, output, caller, time.monotonic() + order.seconds)
        finally:
            processes.kill_children()
        while not output.is_full and output.forward():
            pass
    stopped = stopped or ("output" if output.is_full else None)
    # As a shell reports a signal.
    exit_code = None if stopped else shell.returncode if shell.returncode >= 0 else 128 - shell.returncode
    return send({"exit_code": exit_code, "stopped": stopped})


def _start(order: Order, projects: Path, confinement: Confinement, scratch: str) -> subprocess.Popen[bytes]:
    home = open_folder(projects, [order.project])
    approved = [os.open(scratch, os.O_PATH)]
    for folder in order.folders:
        try:
            approved.append(open_folder(projects, [order.project, *filter(None, folder.split("/"))]))
        except OSError:
            continue  # It is gone, or has become a link.

    def enter() -> None:
        os.fchdir(home)
        confinement.apply(approved)

    return subprocess.Popen(
        ["/bin/sh", "-c", "--", order.command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=confinement.environment | {"HOME": scratch, "TMPDIR": scratch},
        start_new_session=True,
        preexec_fn=enter,
    )


class _Output:
    def __init__(self, pipe: int, send: Send) -> None:
        self.pipe = pipe
        self._send = send
        self._bytes = 0
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    @property
    def is_full(self) -> bool:
        return self._bytes > MAX_OUTPUT_BYTES

    def forward(self) -> bool:
        """False at its end."""
        chunk = os.read(self.pipe, 65536)
        self._bytes += len(chunk)
        self._send({"output": self._decoder.decode(chunk, final=not chunk)})
        return bool(chunk)


def _watch(shell: subprocess.Popen[bytes], output: _Output, caller: socket.socket, deadline: float) -> str | None:
    """Returns why the command must be stopped, or None when the shell has ended."""
    watched = [output.pipe, caller.fileno()]
    while shell.poll() is None:
        ready = select.select(watched, [], [], 0.02)[0]
        if caller.fileno() in ready:
            return "cancelled"
        if output.pipe in ready and not output.forward():
            watched.remove(output.pipe)
        if output.is_full:
            return "output"
        if time.monotonic() > deadline:
            return "time"
    return None
