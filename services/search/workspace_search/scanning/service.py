"""One pass over the roots."""

import hashlib
import logging
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ai_workspace.api.causes import Cause
from ai_workspace.common.formats import is_supported, is_worth_opening
from ai_workspace.common.server.database import Connection
from workspace_search.catalogue import files
from workspace_search.catalogue.refresh import Skipped, too_large
from workspace_search.context import Context
from workspace_search.exclusions import RULES_VERSION
from workspace_search.roots import availability, names
from workspace_search.roots import store as roots
from workspace_search.roots.availability import Offline
from workspace_search.roots.config import Root
from workspace_search.roots.store import KnownRoot
from workspace_search.roots.walk import Entry
from workspace_search.scanning import store
from workspace_search.scanning.plan import Plan, compare

_MANY = 500
_KEPT_ASIDE = timedelta(days=30)

log = logging.getLogger(__name__)


@dataclass
class Findings:
    counts: Counter[str] = field(default_factory=Counter)
    folders: set[Path] = field(default_factory=set)
    remounted: bool = False


def register_roots(context: Context) -> list[tuple[Root, KnownRoot]]:
    """Adds the roots that the settings name, and purges those that they no longer do.

    Another path under the same label may be a slip of the keyboard, so the former folder is purged only later.
    """
    wanted = context.roots.current()
    with context.pool.connection() as connection:
        known = roots.known_roots(connection)
        in_use = {(root.label, root.host_path) for root in known if not root.replaced_at}
        if in_use != {(root.label, root.host_path) for root in wanted.values()} or any(map(_has_expired, known)):
            with connection.transaction():
                files.lock_catalogue(connection, many_rows=True)
                for root in wanted.values():
                    roots.add(connection, root.label, root.host_path)
                for old in roots.known_roots(connection):
                    if old.label not in wanted or _has_expired(old):
                        store.withdraw(connection, old.id)
                    elif wanted[old.label].host_path != old.host_path and not old.replaced_at:
                        roots.set_aside(connection, old)
                known = roots.known_roots(connection)
    return [(wanted[root.label], root) for root in known if not root.replaced_at]


def _has_expired(root: KnownRoot) -> bool:
    return root.replaced_at is not None and datetime.now(UTC) - root.replaced_at > _KEPT_ASIDE


def scan(context: Context) -> Findings:
    findings = Findings()
    for root, known in register_roots(context):
        try:
            _scan_root(context, root, known, findings)
        except Offline as offline:
            findings.counts["offline_roots"] += 1
            if offline.reason != known.offline:
                log.warning("Root %d is offline: %s", known.id, offline.reason)
            with context.pool.connection() as connection, connection.transaction():
                files.lock_catalogue(connection, many_rows=True)
                roots.mark_offline(connection, known, offline.reason)
    return findings


def has_news(context: Context) -> bool:
    """Whether a root is new, gone or back, which no watcher reports."""
    return any(_came_or_went(context, root, known) for root, known in register_roots(context))


def judge(context: Context, entry: Entry) -> Skipped | None:
    """Why an entry is not worth opening, if it is not."""
    if entry.kind != "file":
        return Skipped("unreadable" if entry.kind == "unreadable" else "excluded", entry.detail or "")
    if why := context.exclusions.of_file(names.displayed(entry.raw_path)):
        return Skipped("excluded", why)
    limit = context.settings.max_file_bytes
    name = names.filename(entry.raw_path)
    if not is_worth_opening(name) or (entry.signature.size > limit and not is_supported(name)):
        return Skipped("unsupported", Cause.UNKNOWN_TYPE)
    return too_large(limit) if entry.signature.size > limit else None


def _came_or_went(context: Context, root: Root, known: KnownRoot) -> bool:
    try:
        if known.offline == "empty":
            availability.probe(root)
            availability.confirm_not_empty(root, context.exclusions)
            return True
        return availability.confirm(context.pool, root, known) != known.identity or known.offline is not None
    except Offline as offline:
        return known.offline is None or (offline.reason == "replaced") != (known.offline == "replaced")


def _scan_root(context: Context, root: Root, known: KnownRoot, findings: Findings) -> None:
    identity = availability.probe(root)
    with context.pool.connection() as connection:
        before = store.known_files(connection, known.id)
        had_documents = roots.has_documents(connection, known.id)
    met = availability.entries(root, context.exclusions)
    findings.folders |= {root.path, *(root.path / entry.raw_path for entry in met if entry.kind == "folder")}
    rules = _rules(context)
    rules_changed = rules != known.rules
    # New exclusions can hide every file of a root that is plainly there.
    hidden = rules_changed and identity == known.identity and any(entry.kind == "excluded" for entry in met)
    if had_documents and not (known.accepted or hidden or any(entry.shows_life for entry in met)):
        raise Offline("empty")
    # Asked after the walk, since a disk that went during it would look like deletions.
    if availability.confirm(context.pool, root, known) != identity:
        raise Offline("missing")
    entries = [entry for entry in met if entry.kind != "folder"]
    plan = compare(before, entries, is_document=lambda entry: not judge(context, entry), rules_changed=rules_changed)
    with context.pool.connection() as connection, connection.transaction():
        apply(context, connection, known.id, plan, rules_changed=rules_changed)
        roots.mark_scanned(connection, known, identity, rules)
    findings.remounted |= identity != known.identity
    removed = len(plan.removed) + len(plan.hidden)
    findings.counts.update(
        files=len(entries), added=len(plan.added), changed=len(plan.changed), moved=len(plan.moved), removed=removed
    )


def apply(context: Context, connection: Connection, root_id: int, plan: Plan, *, rules_changed: bool) -> None:
    """Call it in a transaction."""
    keyed = [*((None, entry) for entry in plan.added), *((old.key, new) for old, new in plan.changed + plan.moved)]
    seen = [(key, entry, judge(context, entry)) for key, entry in keyed]
    if seen or plan.removed or plan.hidden:
        files.lock_catalogue(connection, many_rows=True)
    store.remove(connection, plan.removed, still_allowed=True)
    store.remove(connection, plan.hidden, still_allowed=False)
    if seen:
        store.write(connection, root_id, seen, recipe=context.settings.recipe, rules_changed=rules_changed)
    if len(seen) > _MANY:
        # Otherwise the indexers' queries are planned for a nearly empty queue until autovacuum comes by.
        connection.execute("ANALYZE (SKIP_LOCKED) files, jobs")


def _rules(context: Context) -> str:
    settings = context.settings
    rules = (RULES_VERSION, settings.exclude, settings.max_file_mib, settings.recipe)
    return hashlib.sha256(repr(rules).encode()).hexdigest()[:16]
