"""Items as replies show them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ai_workspace.api.recall import Evidence, Later, Parallel
from ai_workspace.api.scans import Fingerprint
from workspace_memory.context import Context
from workspace_memory.model import bodies
from workspace_memory.model.items import Item

_QUOTED_CHARACTERS = 200


def later(context: Context, note: Item | None) -> Later | None:
    if note is None:
        return None
    text = note.text if len(note.text) <= _QUOTED_CHARACTERS else note.text[: _QUOTED_CHARACTERS - 1] + "…"
    return Later(id=note.id, text=text, at=context.day(note.at))


def is_overdue(context: Context, item: Item) -> bool:
    return bool(item.due and item.state == "current" and item.due < context.local(context.now).date())


def parallel_work(context: Context, items: Iterable[Item]) -> list[Parallel]:
    """An entry for each event among these statuses and next steps, newest first."""
    by_event = defaultdict(list)
    for item in sorted(items, key=lambda each: each.recency, reverse=True):
        by_event[item.event].append(item)
    return [line_of_work(context, written) for written in by_event.values()]


def line_of_work(context: Context, items: list[Item]) -> Parallel:
    newest = max(items, key=lambda item: item.recency)
    return Parallel(
        by=newest.by,
        branch=newest.branch or None,
        status=[item.text for item in items if item.kind == "status"],
        next=next((item.text for item in items if item.kind == "next"), None),
        at=context.time(newest.at),
    )


def evidence(item: Item, documents: Mapping[str, Fingerprint]) -> list[Evidence]:
    return [_evidence(each, documents.get(each["id"])) for each in item.evidence or ()]


def _evidence(recorded: bodies.Evidence, now: Fingerprint | None) -> Evidence:
    if now is None or now.state == "not_found":
        return Evidence(id=recorded["id"], state="unknown")
    shown = Evidence(id=recorded["id"], filename=now.filename or None, state="unknown")
    # The gateway takes the name away from a caller who may not see names.
    shown.newer = now.newer if now.filename else None
    if now.state != "available":
        shown.state = now.state
    elif recorded["sha256"] and now.content_sha256:
        shown.state = "unchanged" if recorded["sha256"] == now.content_sha256 else "changed"
    return shown
