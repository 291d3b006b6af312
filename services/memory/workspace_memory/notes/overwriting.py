"""Notices a status that is written over by an agent which never saw it."""

from datetime import datetime

from workspace_memory.context import Context
from workspace_memory.model.items import Item
from workspace_memory.model.lines import OVERWRITTEN_FOR
from workspace_memory.model.summary import Summary
from workspace_memory.store import derived, sightings


def unseen(context: Context, topic: Summary, branch: str, writer: str, at: datetime) -> list[Item]:
    """Other agents' recent statuses, with their next steps, that a new one on this branch would hide."""
    connection, recently = context.connection, at - OVERWRITTEN_FOR
    if not any(name != writer and last > recently for name, last in topic.writers.items()):
        return []
    latest = derived.latest_of_branch(connection, topic.key, branch)
    status = next((item for item in latest if item.kind == "status"), None)
    if not status or not recently < status.at < at:
        return []
    # What that status was itself written over stays in view, until someone who has seen it writes again.
    shown = [item for item in latest if item.event == status.event]
    shown += derived.items_with_ids(connection, status.overwrote or ())
    theirs = [item for item in shown if item.by != writer and item.at > recently and item.state == "current"]
    seen = sightings.seen_until(connection, writer, topic.key, branch) if theirs else None
    return [item for item in theirs if item.text and (seen is None or item.at > seen)]
