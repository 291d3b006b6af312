"""Compares what a walk met with what the catalogue holds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from workspace_search.roots.walk import Entry


class Known(NamedTuple):
    key: int
    kind: str
    size: int
    mtime_ns: int
    ctime_ns: int
    inode: int
    reason: str | None = None


@dataclass
class Plan:
    added: list[Entry] = field(default_factory=list)
    changed: list[tuple[Known, Entry]] = field(default_factory=list)
    moved: list[tuple[Known, Entry]] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    # Files below a folder that has come to be excluded.
    hidden: list[int] = field(default_factory=list)


def compare(
    known: Mapping[str, Known], entries: Iterable[Entry], *, is_document: Callable[[Entry], bool], rules_changed: bool
) -> Plan:
    """An id belongs to a path first, since programs save by replacing a file, and to an inode after that."""
    plan, unseen, appeared, closed = Plan(), dict(known), [], {}
    for entry in entries:
        before = unseen.pop(entry.raw_path, None)
        if entry.kind != "file":
            closed[entry.raw_path] = entry.kind
        if before is None:
            appeared.append(entry)
        # Inodes are left out here: some shares number their files anew at every mount.
        elif rules_changed or before.kind != entry.kind or before[2:5] != entry.signature[:3]:
            plan.changed.append((before, entry))
    vanished = defaultdict(list)
    for path, before in unseen.items():
        match _closed_above(path, closed):
            case "excluded":
                plan.hidden.append(before.key)
            case None:
                vanished[before.inode, before.size, before.mtime_ns].append(before)
            # Below an unreadable folder nothing is known, so nothing changes.
    for entry in appeared:
        sources = vanished.get((entry.signature.inode, entry.signature.size, entry.signature.mtime_ns))
        if sources and is_document(entry):
            plan.moved.append((sources.pop(), entry))
        else:
            plan.added.append(entry)
    plan.removed = [before.key for sources in vanished.values() for before in sources]
    return plan


def _closed_above(path: str, closed: Mapping[str, str]) -> str | None:
    while path := path.rpartition("/")[0]:
        if path in closed:
            return closed[path]
    return None
