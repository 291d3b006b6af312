"""Lines of work: each branch's status and next step. The topic's own line has no branch."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from ai_workspace.api.memory import TRUNK
from workspace_memory.model.items import Holding, Item

# For this long, a status that was written over unseen is shown beside the new one.
OVERWRITTEN_FOR = timedelta(days=1)
_IDLE = timedelta(days=14)
_MERGED = re.compile(
    r"^(?:pr |branch )?(?:#?\d+ )?(?:was |is )?(?:merged|abandoned)\b(?! (?:main|master))"
    r"|\bmerged (?:in)?to (?:main|master)\b|\band merged\b|(?:머지|병합)\s*(?:완료|됨|했|함)",
    re.IGNORECASE,
)
_NOT_YET = re.compile(r"\b(?:not|once|until|after|when|be|yet)\b|아직|예정|후에?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    branch: str
    status: list[Item]
    next: Item | None

    @property
    def newest(self) -> Item:
        return max([*self.status, *([self.next] if self.next else [])], key=lambda item: item.recency)

    @property
    def overtaken_by(self) -> Item | None:
        """A status that was written after the next step, and gave no new one."""
        if not self.next or not self.status:
            return None
        return self.status[0] if self.status[0].at > (self.next.kept_at or self.next.at) else None

    @property
    def step(self) -> Item | None:
        return None if self.overtaken_by else self.next

    def is_open(self, now: datetime) -> bool:
        is_merged = any(_MERGED.search(item.text) and not _NOT_YET.search(item.text) for item in self.status)
        return now - self.newest.at < _IDLE and not (self.branch and is_merged and not self.step)


def branch_key(branch: str) -> str:
    return "" if branch == TRUNK else branch


def lines_in(holding: Holding) -> list[Line]:
    """The one with the newest status first."""
    statuses, steps = holding.get("status", []), holding.get("next", [])
    return [
        Line(
            branch,
            [item for item in statuses if item.branch == branch],
            next((item for item in steps if item.branch == branch), None),
        )
        for branch in dict.fromkeys(item.branch for item in (*statuses, *steps))
    ]


def line_for(lines: list[Line], branch: str) -> Line | None:
    """A branch that nobody has written about goes on from the topic's own line."""
    if not branch:
        return next(iter(lines), None)
    by_branch = {line.branch: line for line in lines}
    return by_branch.get(branch_key(branch)) or by_branch.get("")
