"""Lists a root without opening a file or following a link."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from ai_workspace.api.causes import Cause
from workspace_search.exclusions import Exclusions, is_clutter
from workspace_search.roots.disk import FOLDER_FLAGS, Signature, Unreadable
from workspace_search.roots.names import displayed, filename

_MAX_DEPTH = 100
_NO_SIGNATURE = Signature(0, 0, 0, 0)

# A `folder` was entered. `excluded` is a folder that was not, a link or a special file.
Kind = Literal["file", "folder", "excluded", "unreadable"]


class Entry(NamedTuple):
    raw_path: str
    kind: Kind
    signature: Signature = _NO_SIGNATURE
    detail: str | None = None

    @property
    def shows_life(self) -> bool:
        """Whether a root with this in it is more than an empty mount point."""
        return self.kind == "unreadable" or (self.kind == "file" and not is_clutter(filename(self.raw_path)))


def walk(root: Path, exclusions: Exclusions) -> Iterator[Entry]:
    """Raises OSError if the root itself cannot be listed."""
    descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield from _entries(descriptor, os.listdir(descriptor), "", exclusions)  # noqa: PTH208
    finally:
        os.close(descriptor)


def _entries(folder: int, names: list[str], prefix: str, exclusions: Exclusions) -> Iterator[Entry]:
    for name in names:
        path = prefix + name
        try:
            info = os.stat(name, dir_fd=folder, follow_symlinks=False)
            if stat.S_ISREG(info.st_mode):
                yield Entry(path, "file", Signature.of(info))
            elif stat.S_ISDIR(info.st_mode):
                yield from _folder(folder, name, path, exclusions)
            else:
                yield Entry(path, "excluded", detail=Cause.LINK)
        except FileNotFoundError:
            continue
        except OSError as error:
            yield Entry(path, "unreadable", detail=str(Unreadable(error)))


def _folder(parent: int, name: str, path: str, exclusions: Exclusions) -> Iterator[Entry]:
    too_deep = f"It is more than {_MAX_DEPTH} folders deep." if path.count("/") >= _MAX_DEPTH else None
    if why := exclusions.of_folder(displayed(path)) or too_deep:
        yield Entry(path, "excluded", detail=why)
        return
    descriptor = os.open(name, FOLDER_FLAGS, dir_fd=parent)
    try:
        names = os.listdir(descriptor)  # noqa: PTH208
        if why := exclusions.of_folder_holding(names):
            yield Entry(path, "excluded", detail=why)
        else:
            yield Entry(path, "folder")
            yield from _entries(descriptor, names, f"{path}/", exclusions)
    finally:
        os.close(descriptor)
