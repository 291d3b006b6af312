"""What stops publishing, as the owner is told it."""

from ai_workspace.api.publication import FORMAT_FILE, event_path
from ai_workspace.api.sync import SyncConflict
from workspace_memory.model.event import Event
from workspace_memory.publication import event_file


def two_digests(event: Event) -> SyncConflict:
    return SyncConflict(
        kind="two_digests",
        path=event_path(event.id),
        resolvable=True,
        message="This server and the repository hold different events under one id, as when one checkpoint was sent "
        "to two servers. `ai-workspace sync --resolve` takes in the repository's, and keeps this server's under a new "
        f"id if it says something else. Then read the topic {event.topic} and retract what is wrong.",
    )


def edited_page(path: str) -> SyncConflict:
    return SyncConflict(
        kind="edited_page",
        path=path,
        resolvable=True,
        message="This generated page was edited by hand. Copy what should last into a file in inbox/. Then revert the "
        "edit, or run `ai-workspace sync --resolve` to write the page anew. Git history keeps the edit.",
    )


def unknown_format(reason: str) -> SyncConflict:
    return SyncConflict(kind="unknown_format", path=FORMAT_FILE, message=f"The format file cannot be used. {reason}")


def objection_to(event: Event) -> SyncConflict | None:
    """Text was screened when it was written, but perhaps by an older filter, or it was imported."""
    path = event_path(event.id)
    if not event_file.is_intact(event):
        message = "This server's copy of the event no longer matches its digest. See Verify in docs/backups.md."
        return SyncConflict(kind="damaged_event", path=path, message=message)
    for item, kind in event_file.sensitive_parts(event):
        if item or any(event.slots()):
            what = f"the item {item}" if item else "this event's items"
            message = f"The topic {event.topic} holds sensitive text ({kind}). Forget {what}, then sync again."
            return SyncConflict(kind="sensitive_content", path=path, message=message)
    return None
