"""The repositories that one command touches. Each is judged before its objects are first read or it is changed."""

import errno
import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from workspace_files.runner.calls import failure
from workspace_files.runner.git.store import Store
from workspace_files.runner.git.view import View
from workspace_files.runner.policy import Area, Policy

# Git asks for these whether or not they exist.
_LOOKED_FOR = re.compile(r"/objects/(?:info/alternates|[0-9a-f]{2}/[0-9a-f]{38,62})\Z")


class Repositories:
    def __init__(self, policy: Policy, folder: Path, environment: Mapping[str, str]) -> None:
        """`folder` is for copies, which the command can read and not change."""
        self._policy, self._folder, self._environment = policy, folder, environment
        self._views: dict[tuple[Path, int], View | None] = {}

    def stand_in(self, given: str) -> bytes | None:
        """What to read in place of a file that need not exist. Raises for a withheld object, even a packed one."""
        if not (_LOOKED_FOR.search(given) and (place := self._policy.in_store(os.path.realpath(given)))):
            return None
        if not (view := self._view(place.store)):
            return None
        if place.path == "info/alternates":
            return view.alternates()
        if not view.shows(place.path) and (name := view.withheld_name(place.path)):
            self._policy.note_stored(name)
            raise failure(errno.ENOENT)
        return None

    def require_shown(self, path: str, program: str) -> None:
        place = self._policy.in_store(path)
        assert place
        if not (view := self._view(place.store)):
            raise self._policy.refusal(str(place.store))
        if not view.shows(place.path):
            # Git tries every pack, and passes in silence over one that is gone.
            raise failure(errno.ENOENT) if program == "git" else self._policy.refusal(path)

    def require_changeable(self, path: str) -> None:
        """For a path in the area of Git's data or objects."""
        repository, dot_git, _ = path.partition("/.git/")
        store, place = Path(repository, ".git/objects"), self._policy.in_store(path)
        view = self._view(store) if dot_git and store.exists() else None
        if not (view and view.is_recorded) or (place and not (place.store == store and view.lets_change(place.path))):
            raise self._policy.refusal(path)

    def _view(self, store: Path) -> View | None:
        """None if it cannot be judged, as when the image has no Git."""
        # The command can move another repository to the same path.
        if (key := (store, store.stat().st_ino)) not in self._views:
            os.umask(0o022)
            try:
                self._views[key] = self._judged(store, self._folder / str(len(self._views)))
            except (OSError, ValueError, KeyError, subprocess.SubprocessError):
                self._views[key] = None
        return self._views[key]

    def _judged(self, objects: Path, own: Path) -> View | None:
        store = Store(objects, own, self._environment)
        if store.work_tree:
            # A submodule's files may lie in a blocked folder. Landlock refuses one that is not approved.
            if self._policy.area(str(store.work_tree)) is not Area.PROJECT:
                return None
            os.close(os.open(store.work_tree, os.O_RDONLY))
        return View(store, self._policy)
