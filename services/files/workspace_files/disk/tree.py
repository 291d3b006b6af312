"""Reads one project's folders and files."""

import errno
import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ai_workspace.api.errors import Conflict, HubError, InvalidRequest, NotAllowed, NotFound, TooLarge
from ai_workspace.api.projects import Entry
from workspace_files.beneath import composed, name_on_disk, open_folder
from workspace_files.blocked import is_private_key
from workspace_files.disk.paths import is_usable

_NOT_PLAIN = "Links and special files are never opened, and neither is a file with a second name (a hard link)."


class DiskError(HubError):
    code, http_status = "disk_error", 507


class Place(NamedTuple):
    """A name in an open folder."""

    folder: int
    name: str

    def status(self) -> os.stat_result | None:
        try:
            return os.lstat(self.name, dir_fd=self.folder)
        except FileNotFoundError:
            return None


@dataclass(frozen=True)
class Revision:
    data: bytes
    hash: str
    status: os.stat_result
    name: str


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Tree:
    """Its paths have been through `paths`."""

    root: Path
    project: str
    max_file_bytes: int

    @contextmanager
    def folder(self, path: str) -> Iterator[int]:
        try:
            folder = open_folder(self.root, [self.project, *filter(None, path.split("/"))])
            try:
                yield folder
            finally:
                os.close(folder)
        except OSError as error:
            raise _explained(error) from None

    @contextmanager
    def place(self, path: str) -> Iterator[Place]:
        parent, _, name = path.rpartition("/")
        with self.folder(parent) as folder:
            yield Place(folder, name_on_disk(folder, name))

    def entries(self, path: str) -> tuple[list[Entry], int]:
        """Folders first, and how many entries are blocked."""
        listed, blocked = [], 0
        with self.folder(path) as folder:
            for name in os.listdir(folder):  # noqa: PTH208
                with suppress(FileNotFoundError):
                    status = os.lstat(name, dir_fd=folder)
                    is_folder = stat.S_ISDIR(status.st_mode)
                    if is_usable(name) and (is_folder or _is_plain(status)):
                        size = None if is_folder else status.st_size
                        listed.append(Entry(name=composed(name), directory=is_folder, size=size))
                    else:
                        blocked += 1
        return sorted(listed, key=lambda entry: (not entry.directory, entry.name)), blocked

    def read(self, path: str) -> Revision:
        with self.place(path) as place:
            return self.read_at(place)

    def read_at(self, place: Place) -> Revision:
        # Merely opening a device can act on it, so look first. The second look is the one that cannot be raced.
        self._check(os.lstat(place.name, dir_fd=place.folder))
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
        descriptor = os.open(place.name, flags, dir_fd=place.folder)
        try:
            status = self._check(os.fstat(descriptor))
            with os.fdopen(descriptor, "rb", closefd=False) as file:
                data = file.read(status.st_size + 1)
        finally:
            os.close(descriptor)
        if len(data) != status.st_size:
            raise Conflict("The file is being written by another program. Try again in a moment.")
        if is_private_key(data):
            raise NotAllowed("This file is a private key, and those are always blocked.", field="path")
        return Revision(data, hash_of(data), status, place.name)

    def _check(self, status: os.stat_result) -> os.stat_result:
        if stat.S_ISDIR(status.st_mode):
            raise InvalidRequest("This is a folder. Name a file.", field="path")
        if not _is_plain(status):
            raise NotAllowed(_NOT_PLAIN, field="path")
        if status.st_size > self.max_file_bytes:
            raise TooLarge(f"The file is over the limit of {self.max_file_bytes >> 20} MiB (AIW_MAX_FILE_MIB).")
        return status


def _is_plain(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode) and status.st_nlink <= 1


def _explained(error: OSError) -> HubError:
    match error.errno:
        case errno.ENOENT | errno.ENOTDIR:
            return NotFound("There is no such file or folder. List its parent, or make that with folder_create.")
        case errno.ELOOP:
            return NotAllowed(_NOT_PLAIN, field="path")
        case errno.EEXIST:
            return Conflict("Something is at that path already.")
        case errno.ENOTEMPTY:
            return Conflict("The folder is not empty.")
        case errno.EACCES | errno.EPERM | errno.EROFS:
            return NotAllowed(f"The server's user ({os.getuid()}) may not do this: {error.strerror}. See PUID.")
    return DiskError(f"The disk refused: {error.strerror}.")
