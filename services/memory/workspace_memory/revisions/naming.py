"""Renaming, merging and taking a merge back. Each gives the event's body, or None if it is so already."""

from ai_workspace.api.causes import Cause
from ai_workspace.api.errors import Conflict
from ai_workspace.api.names import topic_key
from ai_workspace.common.server.database import Connection
from workspace_memory.model.bodies import Merge, Rename, Unmerge
from workspace_memory.model.fold import fold_names
from workspace_memory.model.summary import Summary
from workspace_memory.screening import refuse_sensitive
from workspace_memory.store import derived, events


def rename(connection: Connection, topic: Summary, name: str) -> Rename | None:
    refuse_sensitive({"into": name})
    other = derived.topic_named(connection, name)
    if other and other.has_text and other.key != topic.key:
        raise Conflict(Cause.NAME_TAKEN, field="into")
    return None if name == topic.name else Rename(into=topic_key(name), name=name)


def merge(connection: Connection, topic: Summary, name: str) -> Merge | None:
    target = derived.existing_topic(connection, name, field="into")
    return None if target.key == topic.key else Merge(into=target.key)


def unmerge(connection: Connection, key: str, topic: Summary) -> Unmerge:
    """Undoes every merge that took `key`, under any of its names, into `topic`."""
    naming = events.naming(connection)
    renamed = fold_names(event for event in naming if event.type == "rename")
    undone = {id for event in naming if isinstance(event.body, Unmerge) for id in event.body.undoes}
    merges = [
        event
        for event in naming
        if event.type == "merge"
        and event.id not in undone
        and renamed.get(event.topic, event.topic) == renamed.get(key, key)
    ]
    if not merges:
        raise Conflict("No topic of this name was merged away. Give the name that went into the other.", field="topic")
    after = fold_names(event for event in naming if event not in merges)
    targets = (after.get(into, into) for event in merges for into in event.keys - {event.topic})
    if not (apart := [target for target in targets if target != after.get(key, key)]):
        message = f"The merged topic was renamed to this name since, so {topic.key} cannot be told apart from it."
        raise Conflict(message, field="topic")
    return Unmerge(into=apart[0], undoes=sorted(event.id for event in merges))
