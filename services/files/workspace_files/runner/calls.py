"""A system call that a command is waiting in: its arguments, and the answer to it."""

import errno
import fcntl
import os
import re
import select
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from workspace_files.runner.seccomp import BROKERED_NAMES

HERE, REMOVE_FOLDER = -100, 0x200  # AT_FDCWD and AT_REMOVEDIR

_RECEIVE, _SEND, _ADD_DESCRIPTOR, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40182103, 0x40082104
_NOTIFICATION, _RESPONSE, _DESCRIPTOR = map(struct.Struct, ("QIIiIQ6Q", "QqiI", "QIIII"))
_AND_ANSWER, _WAKE_ON_THIS_PROCESSOR = 2, 1
_PATH_MAX = 4096
# These would name the broker's own.
_OWN = re.compile(r"/+(?:proc/+(?:thread-)?self|dev/+(?P<all>fd)|dev/+(?P<one>stdin|stdout|stderr))(?=/|\Z)")
_STANDARD = {"stdin": "/fd/0", "stdout": "/fd/1", "stderr": "/fd/2", "fd": "/fd", None: ""}
# Each older call, as the one that replaced it.
_NEWER: dict[str, Callable[..., tuple[str, list[int]]]] = {
    "open": lambda *rest: ("openat", [HERE, *rest]),
    "creat": lambda path, mode, *_: ("openat", [HERE, path, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, mode]),
    "mkdir": lambda *rest: ("mkdirat", [HERE, *rest]),
    "mknod": lambda *rest: ("mknodat", [HERE, *rest]),
    "unlink": lambda path, *_: ("unlinkat", [HERE, path, 0]),
    "rmdir": lambda path, *_: ("unlinkat", [HERE, path, REMOVE_FOLDER]),
    "rename": lambda old, new, *_: ("renameat2", [HERE, old, HERE, new, 0]),
    "renameat": lambda *given: ("renameat2", [*given[:4], 0]),
    "link": lambda old, new, *_: ("linkat", [HERE, old, HERE, new, 0]),
    "symlink": lambda target, path, *_: ("symlinkat", [target, HERE, path]),
    "chmod": lambda *rest: ("fchmodat", [HERE, *rest]),
}
_UMASK = re.compile(rb"^Umask:\s+(\d+)", re.MULTILINE)


@dataclass(frozen=True)
class Call:
    listener: int
    id: int
    thread: int
    name: str
    arguments: list[int]

    def text(self, address: int) -> str:
        """Copied once, so that what is judged is what is used."""
        memory = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            text, terminator, _ = os.pread(memory, _PATH_MAX, address).partition(b"\0")
        finally:
            os.close(memory)
        if not terminator:
            raise failure(errno.ENAMETOOLONG)
        return os.fsdecode(text)

    def path(self, folder: int, address: int) -> str:
        """As the broker must spell it to reach the same file."""
        if not (path := self.text(address)):
            raise failure(errno.ENOENT)
        if own := _OWN.match(path):
            return f"/proc/{self.thread}{_STANDARD[own['all'] or own['one']]}{path[own.end() :]}"
        return path if path.startswith("/") else f"{self.descriptor(folder)}/{path}"

    def descriptor(self, argument: int) -> str:
        number = argument & 0xFFFFFFFF
        return f"/proc/{self.thread}/" + ("cwd" if number == HERE & 0xFFFFFFFF else f"fd/{number}")

    def program(self) -> str:
        return Path(f"/proc/{self.thread}/exe").readlink().name

    def umask(self) -> int:
        return int(_UMASK.findall(Path(f"/proc/{self.thread}/status").read_bytes())[0], 8)

    def answer(self, error: int = 0, result: int = 0) -> None:
        with suppress(FileNotFoundError):  # It was killed meanwhile.
            fcntl.ioctl(self.listener, _SEND, _RESPONSE.pack(self.id, result, -error, 0))

    def answer_with(self, descriptor: int, flags: int) -> None:
        """Hands an open file over."""
        # A program cannot be run while it is open for writing, so then ours is closed before the command goes on.
        at_once = 0 if flags & (os.O_WRONLY | os.O_RDWR) else _AND_ANSWER
        try:
            handed = bytearray(_DESCRIPTOR.pack(self.id, at_once, descriptor, 0, flags & os.O_CLOEXEC))
            number = fcntl.ioctl(self.listener, _ADD_DESCRIPTOR, handed)
        finally:
            os.close(descriptor)
        if not at_once:
            self.answer(result=number)


def failure(code: int) -> OSError:
    return OSError(code, os.strerror(code))


def arriving(listener: int) -> Iterator[Call]:
    """Until the command's last process has ended."""
    with suppress(OSError):  # Only faster, since Linux 6.6.
        fcntl.ioctl(listener, _SET_FLAGS, _WAKE_ON_THIS_PROCESSOR)
    waiting = select.poll()
    waiting.register(listener, select.POLLIN)
    while not waiting.poll()[0][1] & select.POLLHUP:
        notification = bytearray(_NOTIFICATION.size)
        try:
            fcntl.ioctl(listener, _RECEIVE, notification)
        except (FileNotFoundError, InterruptedError):  # A signal took it back.
            continue
        identifier, thread, _, number, _, _, *arguments = _NOTIFICATION.unpack(notification)
        if (name := BROKERED_NAMES[number]) in _NEWER:
            name, arguments = _NEWER[name](*arguments)
        yield Call(listener, identifier, thread, name, arguments)
