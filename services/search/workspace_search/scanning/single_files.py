"""Follows changes to a few files without listing any folder, so that a busy file costs no scans."""

from collections import defaultdict
from pathlib import Path

from ai_workspace.common.formats import is_supported
from workspace_search.context import Context
from workspace_search.roots import disk, names
from workspace_search.roots.config import Root
from workspace_search.roots.store import KnownRoot
from workspace_search.roots.walk import Entry
from workspace_search.scanning import store
from workspace_search.scanning.plan import Known, Plan, compare
from workspace_search.scanning.service import apply, judge, register_roots

_LEFT_OUT = ("excluded", "unsupported", "too_large")


def follow(context: Context, paths: set[Path]) -> bool:
    """Returns False, and changes nothing, if only a scan can tell what has happened."""
    roots = register_roots(context)
    by_root: dict[tuple[Root, KnownRoot], list[str]] = defaultdict(list)
    for path in paths:
        holders = [(root, known) for root, known in roots if path.is_relative_to(root.path)]
        if len(holders) != 1 or context.exclusions.of_folder_holding([path.name]):
            return False
        [(root, known)] = holders
        if not known.offline:
            by_root[root, known].append(path.relative_to(root.path).as_posix())
    plans = {}
    for (root, known), raw_paths in by_root.items():
        if (plan := _plan(context, root, known, raw_paths)) is None:
            return False
        plans[known.id] = plan
    with context.pool.connection() as connection:
        for root_id, plan in plans.items():
            with connection.transaction():
                apply(context, connection, root_id, plan, rules_changed=False)
    return True


def _plan(context: Context, root: Root, known: KnownRoot, raw_paths: list[str]) -> Plan | None:
    with context.pool.connection() as connection:
        before = store.known_files(connection, known.id, raw_paths)
    entries = []
    for raw_path in raw_paths:
        try:
            entries.append(Entry(raw_path, "file", disk.signature_of(root.path, raw_path)))
        except disk.Gone:
            was = before.get(raw_path)
            # A document that has gone may have moved anywhere, or have been the last of its root.
            if (root.path / raw_path).is_dir() or (was and was.reason not in _LEFT_OUT):
                return None
        except (disk.NotAFile, disk.Unreadable):
            return None
    # Where names ignore case, a renamed file answers to both.
    if len({entry.signature.inode for entry in entries}) < len(entries):
        return None
    plan = compare(before, entries, is_document=lambda entry: not judge(context, entry), rules_changed=False)
    plan.changed = [(was, entry) for was, entry in plan.changed if not _stays_out(context, was, entry)]
    return plan


def _stays_out(context: Context, was: Known, entry: Entry) -> bool:
    """Its new size can wait for the next scan, as can a second look at bytes that were found not to be text."""
    if skipped := judge(context, entry):
        return was.kind == "file" and was.reason == skipped.reason
    return was.reason == "unsupported" and not is_supported(names.filename(entry.raw_path))
