"""What a command may do with a file, by where it really is."""

import errno
import re
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path

from ai_workspace.common.formats import DEPENDENCY_FOLDERS
from workspace_files.blocked import is_blocked
from workspace_files.runner.calls import failure


class Area(Enum):
    """Nothing is renamed or linked from one to another, so that no file slips out from under its rules."""

    # The toolchain and the scratch folder, where Landlock alone decides.
    OUTSIDE = auto()
    PROJECT = auto()
    # Libraries have files such as cacert.pem and credentials.py, which are nobody's secret.
    LIBRARIES = auto()
    GIT_DATA = auto()
    # Settings, hooks, and whatever else can make the owner's Git run a program.
    GIT_CONTROL = auto()
    BLOCKED = auto()


_LIBRARY_FOLDERS = DEPENDENCY_FOLDERS - {"__pycache__"}
_GIT_DATA = re.compile(
    r"(?:objects|refs|logs|reftable|lfs)(?:/.*)?"
    r"|(?:index[\w.]*|(?:next-index-|sharedindex[._])\w+|packed-refs(?:\.new)?|[A-Z_]+)(?:\.lock)?"
)
_STORED_OBJECT = re.compile(r"/objects/(?:[0-9a-f]{2}/[0-9a-f]+|pack/pack-[^/]+)\Z")
# These are meant to be committed, and Git must compare them.
_TEMPLATE = re.compile(r"\.env(?:\.\w+)?\.(?:example|sample|template)")
_MOST_NAMED = 10
_is_blocked = lru_cache(maxsize=1 << 16)(is_blocked)


class Policy:
    def __init__(self, projects: Path, withheld: set[str]) -> None:
        """The paths that were kept from the command are added to `withheld`."""
        self._root = [step.casefold() for step in projects.resolve().parts[1:]]
        self._withheld = withheld

    def area(self, path: str) -> Area:
        if (steps := self._steps(path)) is None:
            return Area.OUTSIDE
        for number, step in enumerate(steps):
            if step in _LIBRARY_FOLDERS:
                return Area.LIBRARIES
            if step == ".git":
                inner = steps[number + 1 :]
                if _GIT_DATA.fullmatch("/".join(inner)):
                    return Area.GIT_DATA
                return Area.BLOCKED if inner and _is_blocked(inner[0]) else Area.GIT_CONTROL
            if _is_blocked(step) and not _TEMPLATE.fullmatch(step):
                return Area.BLOCKED
        # Git takes a folder with this file for a repository, and obeys the `config` beside it.
        return Area.GIT_CONTROL if steps and steps[-1] == "HEAD" else Area.PROJECT

    def to_change(self, path: str) -> Area:
        area = self.area(path)
        is_history = area is Area.GIT_DATA and _STORED_OBJECT.search(path) and Path(path).exists()
        if is_history or area in (Area.BLOCKED, Area.GIT_CONTROL):
            raise self.refusal(path)
        return area

    def refusal(self, path: str) -> OSError:
        self.note(path)
        return failure(errno.EACCES)

    def note(self, path: str) -> None:
        # Git tries to remove each folder that it may have emptied, its own too.
        if len(self._withheld) < _MOST_NAMED and not path.endswith("/.git"):
            self._withheld.add("/".join(self._steps(path) or ()))

    def _steps(self, path: str) -> list[str] | None:
        """From its project's folder. A share may spell the way there in any case."""
        steps, depth = path.split("/")[1:], len(self._root)
        return steps[depth + 1 :] if [step.casefold() for step in steps[:depth]] == self._root else None
