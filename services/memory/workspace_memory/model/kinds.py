"""The kinds of item. A new kind is a line here, and an input and a list in ai_workspace.api."""

from dataclasses import dataclass
from typing import Literal

Closer = Literal["done", "replaces"]


@dataclass(frozen=True)
class Kind:
    name: str
    # The list of an event that holds it. An input and a briefing's list have the same name.
    list_name: str
    # In Git pages and inbox entries. A kind without one has no section there.
    heading: str = ""
    # A lasting item stays until it is closed. A passing one gives way to the next of its kind and branch.
    # A report tells of other items, and is never listed as a fact of its own.
    life: Literal["lasting", "passing", "report"] = "lasting"
    closed_by: Closer | None = None


KINDS = {
    kind.name: kind
    for kind in (
        Kind("rule", "rules", "RULES", closed_by="replaces"),
        Kind("context", "context", "CONTEXT", closed_by="replaces"),
        Kind("status", "status", "STATUS", "passing"),
        Kind("decision", "decisions", "DECISIONS", closed_by="replaces"),
        Kind("todo", "todo", "TODO", closed_by="done"),
        Kind("failed_approach", "failed_approaches", "FAILED APPROACHES", closed_by="replaces"),
        Kind("link", "links", "LINKS", closed_by="replaces"),
        Kind("next", "next", life="passing", closed_by="done"),
        Kind("preference", "preferences", "PREFERENCES", closed_by="replaces"),
        Kind("handoff", "summary", life="report"),
        Kind("remark", "remark", life="report"),
        # A claim's remark: the work has begun, and nothing is finished.
        Kind("claim_remark", "", life="report"),
        Kind("done_unlisted", "unmatched_done", life="report"),
        Kind("replaces_unlisted", "unmatched_replaces", life="report"),
    )
}
KIND_IN_LIST = {kind.list_name: kind.name for kind in KINDS.values() if kind.list_name}
LASTING = tuple(kind.name for kind in KINDS.values() if kind.life == "lasting")
PASSING = tuple(kind.name for kind in KINDS.values() if kind.life == "passing")
CLOSED_BY: dict[Closer, tuple[str, ...]] = {
    "done": tuple(kind.name for kind in KINDS.values() if kind.closed_by == "done"),
    "replaces": tuple(kind.name for kind in KINDS.values() if kind.closed_by == "replaces"),
}
PINNABLE = ("rule", "context", "decision", "failed_approach")
