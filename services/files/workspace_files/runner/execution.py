"""Watches one command, in a process of its own, until it ends or meets a limit."""

import codecs
import os
import resource
import select
import socket
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from workspace_files.beneath import open_folder
from workspace_files.runner import processes, seccomp
from workspace_files.runner.broker import Broker
from workspace_files.runner.confinement import Confinement
from workspace_files.runner.git.repositories import Repositories
from workspace_files.runner.policy import Policy

MAX_OUTPUT_BYTES = 2 * 1024 * 1024
# The project may be another user's, and whatever its settings make Git run is confined too. A command cannot repack.
# To find renames, `git status` would read stored files, and stop at one that is withheld.
_GIT_SETTINGS = "[safe]\ndirectory = *\n[gc]\nauto = 0\n[maintenance]\nauto = false\n[status]\nrenames = false\n"

Send = Callable[[dict[str, object]], None]


@dataclass(frozen=True)
class Order:
    project: str
    folders: list[str]
    command: str
    seconds: float
    # What the owner was told when the command was approved.
    confined: bool


def can_confine(confinement: Confinement) -> bool:
    """By trying, since a container's or a kernel's settings can withhold any part of it."""
    if not confinement.is_complete:
        return False
    # In a process of its own, which takes the broker's thread with it.
    if trial := os.fork():
        return os.waitpid(trial, 0)[1] == 0
    try:
        with TemporaryDirectory(prefix="trial-") as projects, TemporaryDirectory(prefix="command-") as scratch:
            Path(projects, "trial").mkdir()
            order = Order("trial", [""], ": > made && : < made && ! (: > made.pem)", 0, confined=True)
            failed = _start(order, Path(projects), confinement, scratch, set()).wait()
        os._exit(bool(failed))
    finally:
        os._exit(1)


def execute(order: Order, projects: Path, confinement: Confinement, caller: socket.socket, send: Send) -> None:
    processes.adopt_orphans()
    withheld: set[str] = set()
    with TemporaryDirectory(prefix="command-", ignore_cleanup_errors=True) as temporary:
        try:
            shell = _start(order, projects, confinement, temporary, withheld)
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
    return send({"exit_code": exit_code, "stopped": stopped, "withheld": sorted(withheld)})


def _start(
    order: Order, projects: Path, confinement: Confinement, temporary: str, withheld: set[str]
) -> subprocess.Popen[bytes]:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.fchdir(open_folder(projects, [order.project]))
    scratch, copies = Path(temporary, "scratch"), Path(temporary, "git")
    scratch.mkdir()
    copies.mkdir()

    def shell(enter: Callable[[], None] | None = None) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["/bin/sh", "-c", "--", order.command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=confinement.environment | {"HOME": str(scratch), "TMPDIR": str(scratch)},
            start_new_session=True,
            preexec_fn=enter,
        )

    if confinement.is_switched_off:
        return shell()
    (scratch / ".gitconfig").write_text(_GIT_SETTINGS)
    folders = [os.open(scratch, os.O_PATH), os.open(copies, os.O_PATH)]
    for folder in order.folders:
        with suppress(OSError):  # It is gone, or has become a link.
            folders.append(open_folder(projects, [order.project, *filter(None, folder.split("/"))]))
    policy = Policy(projects, copies, withheld)
    broker = Broker(policy, Repositories(policy, copies, confinement.environment), folders)
    ours, theirs = socket.socketpair()

    def enter() -> None:
        confinement.apply(writable=[], readable=folders)
        socket.send_fds(theirs, [b"."], [seccomp.install()])

    def start() -> subprocess.Popen[bytes]:
        confinement.apply(writable=folders)
        Thread(target=lambda: broker.serve(socket.recv_fds(ours, 1, 1)[1][0]), daemon=True).start()
        return shell(enter)

    # Landlock binds a thread. The broker and the command inherit from this one, and the caller stays free to clean up.
    with ThreadPoolExecutor(1) as confined:
        return confined.submit(start).result()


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
