"""A project as the server knows it, and the report of its unsaved work."""

import time
from datetime import UTC, datetime
from typing import NamedTuple

from ai_workspace.connect.project import Project
from ai_workspace.connect.wire import Api, Json
from ai_workspace.connect.work import Work, files_of

_BRANCHES = 5
_COMMITS = 20
_FILES = 30
_CHARACTERS = 500


class Checkout(NamedTuple):
    project: Project
    # The reply of POST /checkouts/topic.
    known: Json
    # What the server's clock is ahead of this machine's by.
    skew: float

    @property
    def topic(self) -> str:
        """Empty in a folder that is no project."""
        return str(self.known.get("topic", ""))

    @property
    def can_save(self) -> bool:
        return bool(self.topic and self.known["can_save"])

    @property
    def own_save(self) -> float:
        return self._local(self.known.get("saved_by_you"))

    def last_save(self, branch: str = "") -> float:
        return self._local(self.known["saved_branches"].get(branch) or self.known.get("saved"))

    def _local(self, instant: str | None) -> float:
        return datetime.fromisoformat(instant).timestamp() - self.skew if instant else 0


def locate(api: Api, project: Project) -> Checkout:
    asked = time.time()
    known = api.post("/checkouts/topic", project.described())
    now = datetime.fromisoformat(known["now"]).timestamp()
    # Clocks that agree put the server's reading between the question and the answer.
    return Checkout(project, known, now - min(max(now, asked), time.time()))


def server_time(moment: float, skew: float) -> str:
    return datetime.fromtimestamp(moment + skew, UTC).isoformat()


def report(api: Api, checkout: Checkout, work: Work, seconds: float, *, is_own: bool, arrives: bool = False) -> None:
    """Work that is not the caller's own is put down to the agent that was last in this checkout."""
    project = checkout.project
    if not (checkout.can_save and project.git_folder):
        return
    names = list(dict.fromkeys([project.branch, *(commit.branch for commit in work.commits)]))[:_BRANCHES]
    branches = [entry for name in names if (entry := _on_branch(checkout, work, name, seconds))]
    sent = {"topic": checkout.topic, "place": project.place, "branches": branches}
    api.post("/checkouts/work", sent | {"is_own": is_own, "arrives": arrives})


def _on_branch(checkout: Checkout, work: Work, branch: str, seconds: float) -> Json | None:
    unsaved = work.after(checkout.last_save(branch))
    commits = [commit for commit in unsaved.commits if commit.branch == branch]
    edits = unsaved.edits if branch == checkout.project.branch else {}
    if not (commits or edits):
        return None
    files = list(dict.fromkeys([*edits, *files_of(checkout.project, commits[:_COMMITS], seconds)]))
    return {
        "branch": branch[:_CHARACTERS],
        "at": server_time(max([*edits.values(), *(commit.at for commit in commits)]), checkout.skew),
        "commits": [commit.subject[:_CHARACTERS] for commit in commits[:_COMMITS]],
        "files": [path[:_CHARACTERS] for path in files[:_FILES]],
        "commit_count": len(commits),
        "file_count": len(files),
    }
