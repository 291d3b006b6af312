"""Opens a file below a root. Each step is taken from an open folder and follows no link, so nothing can be swapped
between a check and the read."""

import errno
import hashlib
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import FileIO
from pathlib import Path
from typing import NamedTuple

FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
SETTLE_SECONDS = 1.0
# FAT and some shares keep whole or even seconds, so two writes further apart can still get the same time.
_COARSE_SETTLE_SECONDS = 3.0
_BIGINT = 2**63 - 1


class Gone(Exception):
    """Nothing is at the path."""


class NotAFile(Exception):
    """A link or a special file is at the path, or on the way to it."""


class Unreadable(Exception):
    def __init__(self, error: OSError) -> None:
        advice = ' See "Permissions" in docs/documents.md.' if isinstance(error, PermissionError) else ""
        super().__init__(f"The server cannot read it: {error.strerror}.{advice}")


class Signature(NamedTuple):
    """Changes with every write: programs can set a file's mtime, but not its ctime."""

    size: int
    mtime_ns: int
    ctime_ns: int
    inode: int

    @classmethod
    def of(cls, info: os.stat_result) -> "Signature":
        mtime_ns = info.st_mtime_ns if abs(info.st_mtime_ns) < _BIGINT else 0
        return cls(info.st_size, mtime_ns, info.st_ctime_ns & _BIGINT, info.st_ino & _BIGINT)

    def seconds_to_settle(self) -> float:
        """Zero once the file has been left alone for long enough that a further write would change its signature."""
        needed = SETTLE_SECONDS if self.ctime_ns % 10**7 else _COARSE_SETTLE_SECONDS
        age = time.time() - self.ctime_ns / 1e9
        # A time far ahead of ours is another machine's clock, and waiting would not help.
        return needed - age if abs(age) < needed else 0


@dataclass(frozen=True)
class Snapshot:
    signature: Signature
    # None for a file over the size limit.
    data: bytes | None
    sha256: str | None
    settled: bool


def signature_of(root: Path, raw_path: str) -> Signature:
    with _parent(root, raw_path) as (folder, name):
        return Signature.of(_regular(os.stat(name, dir_fd=folder, follow_symlinks=False)))


def snapshot(root: Path, raw_path: str, max_bytes: int) -> Snapshot:
    with opened(root, raw_path) as file:
        before = Signature.of(os.fstat(file.fileno()))
        settled = not before.seconds_to_settle()
        if before.size > max_bytes:
            return Snapshot(before, None, None, settled)
        data = b""
        while len(data) < before.size and (more := file.read(before.size - len(data))):
            data += more
        settled &= Signature.of(os.fstat(file.fileno())) == before
    return Snapshot(before, data, hashlib.sha256(data).hexdigest(), settled)


def sha256_of(root: Path, raw_path: str) -> str:
    with opened(root, raw_path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def opened(root: Path, raw_path: str) -> Iterator[FileIO]:
    with _parent(root, raw_path) as (folder, name):
        # Merely opening a device can act on it, so look first. The second look is the one that cannot be raced.
        _regular(os.stat(name, dir_fd=folder, follow_symlinks=False))
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY, dir_fd=folder)
        try:
            _regular(os.fstat(descriptor))
            yield FileIO(descriptor, closefd=False)
        finally:
            os.close(descriptor)


@contextmanager
def _parent(root: Path, raw_path: str) -> Iterator[tuple[int, str]]:
    *folders, name = steps = raw_path.split("/")
    if not {"", ".", ".."}.isdisjoint(steps):
        raise NotAFile
    descriptors: list[int] = []
    try:
        # The root itself may be a link: the owner chose it.
        descriptors.append(os.open(root, os.O_RDONLY | os.O_DIRECTORY))
        for step in folders:
            if stat.S_ISLNK(os.stat(step, dir_fd=descriptors[-1], follow_symlinks=False).st_mode):
                raise NotAFile
            descriptors.append(os.open(step, FOLDER_FLAGS, dir_fd=descriptors[-1]))
        yield descriptors[-1], name
    except (FileNotFoundError, NotADirectoryError):
        raise Gone from None
    except OSError as error:
        raise (NotAFile() if error.errno == errno.ELOOP else Unreadable(error)) from None
    finally:
        for descriptor in descriptors:
            os.close(descriptor)


def _regular(info: os.stat_result) -> os.stat_result:
    if stat.S_ISDIR(info.st_mode):
        raise Gone
    if not stat.S_ISREG(info.st_mode):
        raise NotAFile
    return info
