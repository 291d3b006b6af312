"""What a folder's project is called, and what tells its repository from a namesake."""

import platform
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ai_workspace.common import instructions
from ai_workspace.connect import git
from ai_workspace.connect.state import digest

_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/]*@)?(\[[^]]*]|[^/:]+)(?::\d*)?/(.*)", re.IGNORECASE)
_SCP = re.compile(r"(?:[^/]*@)?([^/\\:]{2,}):(?!//)(.*)")
_LOCAL_CLONES = 3


class Project(NamedTuple):
    root: Path
    # What its topic may be called, likeliest first.
    names: list[str]
    # What an instructions block calls it.
    declared: str | None = None
    # Digests that its clones, forks and worktrees have too, and no other repository.
    marks: tuple[str, ...] = ()
    # Stands for a repository with no commit or remote yet: where it is on this machine.
    birthplace: str | None = None
    # The main worktree and Git's own folder. None outside Git.
    main: Path | None = None
    git_folder: Path | None = None
    branch: str = ""

    @property
    def is_certain(self) -> bool:
        """False for a plain folder, which may be no project at all."""
        return bool(self.declared or (self.main and self.names))

    @property
    def place(self) -> str:
        return digest(platform.node(), self.root)

    def described(self) -> dict[str, Any]:
        """All that the server learns of it."""
        return {"names": self.names, "declared": self.declared, "marks": self.marks, "birthplace": self.birthplace}


def find_project(folder: Path, seconds: float = 5) -> Project:
    """`seconds` is the time for walking the history, which is long in a large repository."""
    folder = folder.resolve()
    facts = git.ask(folder, "rev-parse", "--show-toplevel", "--git-common-dir", "--is-shallow-repository").split("\n")
    if len(facts) != 3:
        place = next((each for each in (folder, *folder.parents) if _declared_topic(each)), folder)
        return Project(place, _names(place.name), _declared_topic(place))
    root, shared = Path(facts[0]).resolve(), (folder / facts[1]).resolve()
    main = shared.parent if shared.name.startswith(".") else shared
    below_root = [each for each in (folder, *folder.parents) if each.is_relative_to(root)]
    declared = next(filter(None, map(_declared_topic, (*below_root, main))), None)
    remotes = _remotes(main if main.is_dir() else root)
    names = _names(re.split(r"[/\\]", remotes[0])[-1] if remotes else "", main.name)
    birthplace = digest(platform.node(), shared)
    marks = [digest("remote", remote.casefold()) for remote in remotes]
    if names and facts[2] == "false" and (first := _first_commit(root, seconds)):
        # Projects that began from one template share their first commit, so a fork must have the name too.
        marks += [digest("history", first, re.sub(r"[\s_.-]", "", names[0].casefold())), digest(first, birthplace)]
    branch = git.ask(root, "symbolic-ref", "--quiet", "--short", "HEAD")
    return Project(root, names, declared, tuple(marks), birthplace, main, shared, branch)


def address_of(url: str) -> str | None:
    """The same for SSH and HTTPS, with no user, password or port. None for a folder."""
    found = _URL.fullmatch(url) or _SCP.fullmatch(url)
    return f"{found[1]}/{re.split('[?#]', found[2])[0].strip('/').removesuffix('.git')}" if found else None


def _remotes(folder: Path, hops: int = _LOCAL_CLONES) -> list[str]:
    """Its own first, then the one that it was forked from. Any other may be a library's."""
    lines = git.ask(folder, "config", "--get-regexp", r"^remote\..*\.url$").splitlines()
    urls = {key[len("remote.") : -len(".url")]: url for key, _, url in (line.partition(" ") for line in lines[::-1])}
    chosen = [urls[name] for name in ("origin", "upstream") if name in urls]
    found = []
    for url in chosen or (list(urls.values()) if len(urls) == 1 else []):
        if address := address_of(url):
            found.append(address)
            continue
        source = (folder / url.removeprefix("file://")).resolve()
        further = _remotes(source, hops - 1) if hops and (source / ".git").exists() else []
        found += further or [f"{platform.node()}/{source.as_posix().removesuffix('.git').rstrip('/')}"]
    return found[:2]


def _first_commit(root: Path, seconds: float) -> str:
    try:
        return git.ask(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--", seconds=seconds)
    except git.TooSlow:
        return ""


def _names(*given: str) -> list[str]:
    names = (unicodedata.normalize("NFC", name.removesuffix(".git"))[:60] for name in given)
    return list(dict.fromkeys(name for name in names if any(map(str.isalnum, name)) and name.isprintable()))


def _declared_topic(folder: Path) -> str | None:
    for name in instructions.FILE_NAMES:
        with suppress(OSError):
            if topic := instructions.topic_in((folder / name).read_text("utf-8", "replace")):
                return topic
    return None
