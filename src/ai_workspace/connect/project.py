"""Which topic a folder belongs to."""

import re
import subprocess
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ai_workspace.connect import instructions


class Project(NamedTuple):
    root: Path
    # What its topic may be called, likeliest first.
    names: list[str]
    # False for a plain folder, which may be no project at all.
    is_certain: bool


def find_project(folder: Path) -> Project:
    """The instructions block decides; then the remote's name, which all clones share; then the main worktree's."""
    folder = folder.resolve()
    top, _, common = _git(folder, "rev-parse", "--show-toplevel", "--git-common-dir").partition("\n")
    root = Path(top) if top else folder
    shared = (folder / common).resolve()
    main = (shared.parent if shared.name.startswith(".") else shared) if top else folder
    below_root = [each for each in (folder, *folder.parents) if not top or each.is_relative_to(root)]
    for place in (*below_root, main):
        if topic := _declared_topic(place):
            return Project(root if top else place, [topic], True)
    remote = re.split(r"[/:\\]", _git(folder, "config", "remote.origin.url").rstrip("/"))[-1] if top else ""
    names = (unicodedata.normalize("NFC", name.removesuffix(".git"))[:100] for name in (remote, main.name))
    return Project(root, list(dict.fromkeys(name for name in names if any(map(str.isalnum, name)))), bool(top))


def _declared_topic(folder: Path) -> str | None:
    for name in instructions.FILE_NAMES:
        with suppress(OSError):
            if topic := instructions.topic_in((folder / name).read_text("utf-8", "replace")):
                return topic
    return None


def _git(folder: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else ""
