"""What a command may do with a file, by where it really is."""

import errno
import os
import re
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ai_workspace.common.formats import DEPENDENCY_FOLDERS
from workspace_files.blocked import is_blocked, is_secret_settings
from workspace_files.runner.calls import failure


class Area(Enum):
    """Nothing is renamed or linked from one to another, so that no file slips out from under its rules."""

    # The toolchain and the scratch folder, where Landlock alone decides.
    OUTSIDE = auto()
    PROJECT = auto()
    # Libraries have files such as cacert.pem and credentials.py, which are nobody's secret.
    LIBRARIES = auto()
    GIT_DATA = auto()
    # In a repository of any kind, a bare one and a submodule's too.
    GIT_OBJECTS = auto()
    # Settings, hooks, and whatever else can make the owner's Git run a program.
    GIT_CONTROL = auto()
    BLOCKED = auto()


_LIBRARY_FOLDERS = DEPENDENCY_FOLDERS - {"__pycache__"}
_GIT_DATA = re.compile(
    r"(?:refs|logs|reftable|lfs)(?:/.*)?"
    r"|(?:index[\w.]*|(?:next-index-|sharedindex[._])\w+|packed-refs(?:\.new)?|[A-Z_]+)(?:\.lock)?"
)
# Here Git and its extensions keep whole files, under names that do not say which.
_UNNAMED_COPIES = re.compile(
    r"(?:modules/.*/)?(?:(?:lfs|annex)/(?:objects|bad)|rr-cache/[^/]+|lost-found)(?:/.*)?", re.I | re.S
)
# These are meant to be committed, and Git must compare them.
_TEMPLATE = re.compile(r"\.env(?:\.\w+)?\.(?:example|sample|template)")
_MOST_NAMED = 10


class InStore(NamedTuple):
    # A repository's `objects` folder, and the way from there.
    store: Path
    path: str


@lru_cache(maxsize=1 << 16)
def is_closed(name: str) -> bool:
    return (is_blocked(name) and not _TEMPLATE.fullmatch(name)) or is_secret_settings(name)


def _is_git(folder: str) -> bool:
    """A command can remove `.git/HEAD`, and no other repository's."""
    try:
        return folder.endswith("/.git") or bool(os.lstat(f"{folder}/HEAD"))
    except PermissionError:  # It can also take away the right to look.
        return True
    except (FileNotFoundError, NotADirectoryError):
        return False


class Policy:
    def __init__(self, projects: Path, copies: Path, withheld: set[str]) -> None:
        """The paths that were kept from the command are added to `withheld`. `copies` is for Git's objects."""
        self._copies = f"{copies.resolve()}/"
        self._root = [step.casefold() for step in projects.resolve().parts[1:]]
        self._withheld = withheld

    def area(self, path: str) -> Area:
        return Area.GIT_OBJECTS if self.in_store(path) else self._area_by_name(path)

    def in_store(self, path: str) -> InStore | None:
        for found in re.finditer(r"/objects(?=/|\Z)", path, re.IGNORECASE):
            repository = path[: found.start()]
            is_ours = self._steps(repository) is not None
            if is_ours and self._area_by_name(repository) in (Area.PROJECT, Area.GIT_CONTROL) and _is_git(repository):
                return InStore(Path(path[: found.end()]), path[found.end() + 1 :])
        return None

    def _area_by_name(self, path: str) -> Area:
        if f"{path}/".startswith(self._copies):
            return Area.GIT_CONTROL
        if (steps := self._steps(path)) is None:
            return Area.OUTSIDE
        for number, step in enumerate(steps):
            if step in _LIBRARY_FOLDERS:
                return Area.LIBRARIES
            if step == ".git":
                inner = steps[number + 1 :]
                if _UNNAMED_COPIES.fullmatch("/".join(inner)):
                    return Area.BLOCKED
                if _GIT_DATA.fullmatch("/".join(inner)):
                    return Area.GIT_DATA
                return Area.BLOCKED if inner and is_closed(inner[0]) else Area.GIT_CONTROL
            if is_closed(step):
                return Area.BLOCKED
        # Git takes a folder with this file for a repository, and obeys the `config` beside it.
        return Area.GIT_CONTROL if steps and steps[-1] == "HEAD" else Area.PROJECT

    def to_change(self, path: str) -> Area:
        if (area := self.area(path)) in (Area.BLOCKED, Area.GIT_CONTROL):
            raise self.refusal(path)
        return area

    def refusal(self, path: str) -> OSError:
        self.note(path)
        return failure(errno.EACCES)

    def note(self, path: str) -> None:
        # Git tries to remove each folder that it may have emptied, its own too.
        if not path.endswith("/.git"):
            self._name("/".join(self._steps(path) or [path]))

    def note_stored(self, name: str) -> None:
        self._name(f"{name} in Git")

    def _name(self, name: str) -> None:
        if len(self._withheld) < _MOST_NAMED:
            # A name need not be UTF-8.
            self._withheld.add(os.fsencode(name).decode(errors="replace"))

    def _steps(self, path: str) -> list[str] | None:
        """From its project's folder. A share may spell the way there in any case."""
        steps, depth = path.split("/")[1:], len(self._root)
        return steps[depth + 1 :] if [step.casefold() for step in steps[:depth]] == self._root else None
