"""What was done in a checkout since some moment, from Git alone."""

import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ai_workspace.connect import git
from ai_workspace.connect.project import Project

_REFLOG_ENTRIES = 300
_MOST_FILES = 2000
_MADE_HERE = re.compile(r"commit(?: \(\w+\))?:|cherry-pick:|revert:")
_SWITCH = re.compile(r"checkout: moving from (?:[0-9a-f]{40,}|(\S+)) to ")


class Commit(NamedTuple):
    id: str
    subject: str
    branch: str
    at: float


class Work(NamedTuple):
    """Newest first."""

    commits: list[Commit]
    # Files that are not committed, each with the time of its last change.
    edits: dict[str, float]

    def after(self, moment: float) -> "Work":
        edits = {path: at for path, at in self.edits.items() if at > moment}
        return Work([commit for commit in self.commits if commit.at > moment], edits)


def work_since(project: Project, moment: float, seconds: float) -> Work:
    if project.git_folder is None:
        return Work([], {})
    commits = _commits(project, project.git_folder, moment, seconds)
    return Work(commits, _edits(project.root, seconds)).after(moment)


def files_of(project: Project, commits: list[Commit], seconds: float) -> list[str]:
    if not commits:
        return []
    ids = [commit.id for commit in commits]
    listed = git.ask(project.root, "show", "--name-only", "--no-renames", "--format=", "-z", *ids, seconds=seconds)
    return [path for each in listed.split("\0") if (path := each.strip("\n"))]


def _commits(project: Project, git_folder: Path, moment: float, seconds: float) -> list[Commit]:
    """The reflog tells what was committed in this worktree from what was pulled, and on which branch."""
    shape = ("--date=unix", "--format=%H %gd%n%gs%n%s", "-z", f"-{_REFLOG_ENTRIES}")
    entries = git.ask(project.root, "log", "--walk-reflogs", *shape, seconds=seconds)
    branch, made = project.branch, dict[tuple[str, str], Commit]()
    for id, second, action, subject in re.findall(r"(\w+) \S+\{(\d+)}\n([^\n]*)\n([^\0]*)", entries):
        if switch := _SWITCH.match(action):
            branch = switch[1] or ""
        elif _MADE_HERE.match(action) and (at := _exact_time(git_folder, id, int(second))) > moment:
            made.setdefault((branch, subject), Commit(id, subject, branch, at))
    if not made:
        return []
    # A rebase keeps the subjects and not the ids. A commit that was reset or reworded is in neither.
    kept = git.ask(project.root, "log", "--branches", "HEAD", "--format=%s", "-z", "-1000", "--", seconds=seconds)
    subjects = set(kept.split("\0"))
    return [commit for commit in made.values() if commit.subject in subjects]


def _exact_time(git_folder: Path, id: str, second: int) -> float:
    """Git keeps whole seconds, and a save can come in the same second as a commit. A new commit has its own file."""
    try:
        return (git_folder / "objects" / id[:2] / id[2:]).stat().st_mtime
    except OSError:
        return second


def _edits(root: Path, seconds: float) -> dict[str, float]:
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
    entries = git.ask(root, "status", *options, seconds=seconds).split("\0")[:_MOST_FILES]
    times = {entry[3:]: _changed_at(root / entry[3:]) for entry in entries if entry}
    return dict(sorted(times.items(), key=lambda pair: -pair[1]))


def _changed_at(path: Path) -> float:
    """Deleting a file changes its folder. A file dated in the future would stay newer than every save."""
    for each in (path, *path.parents):
        with suppress(OSError):
            status = each.lstat()
            return status.st_mtime if status.st_mtime <= time.time() else status.st_ctime
    return 0
