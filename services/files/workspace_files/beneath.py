"""Opens a folder below another, with no way out through a link. The runner uses it too."""

import errno
import os
import stat
import unicodedata
from collections.abc import Iterable
from pathlib import Path


def composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def name_on_disk(folder: int, name: str) -> str:
    """A Mac saves Korean names as separate letters, and an agent asks for them composed."""
    if name.isascii() or os.access(name, os.F_OK, dir_fd=folder, follow_symlinks=False):
        return name
    return next((each for each in os.listdir(folder) if composed(each) == name), name)


def open_step(folder: int, name: str) -> int:
    """Raises ELOOP for a link."""
    name = name_on_disk(folder, name)
    try:
        return os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
    except NotADirectoryError:
        if stat.S_ISLNK(os.lstat(name, dir_fd=folder).st_mode):
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP)) from None
        raise


def open_folder(root: Path, steps: Iterable[str]) -> int:
    """The root itself may be a link: the owner chose it."""
    folder = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    for step in steps:
        parent = folder
        try:
            if step in ("", ".", "..") or "/" in step:
                raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
            folder = open_step(parent, step)
        finally:
            os.close(parent)
    return folder
