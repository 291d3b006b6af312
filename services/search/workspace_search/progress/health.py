"""The service's part of workspace_health. It names no path and no file."""

from ai_workspace.api.health import ServiceStatus, notice
from workspace_search.catalogue import indexers
from workspace_search.context import Context
from workspace_search.progress import store

_OFFLINE = "{count} of {total} document roots are offline. `ai-workspace index --status` says why."
_UNREADABLE = "{count} files or folders cannot be read. `ai-workspace index --skipped` lists them."
_NO_OCR = "{count} scanned documents need OCR. Install tesseract with Korean."
_NOT_WATCHING = "Folders cannot be watched, so changed documents are found only by the periodic scan."
_NOT_DISPATCHING = "Changed documents are not being indexed, because Redis does not answer."


def service_status(context: Context, *, watching_failed: bool, dispatch_failing: bool) -> ServiceStatus:
    with context.pool.connection() as connection:
        indexed, pending, reasons = store.totals(connection)
        alive, can_ocr = indexers.census(connection)
        roots = context.allowed_roots(connection)
    offline = sum(root.offline is not None for root in roots)
    unreadable, scans = reasons.get("unreadable"), reasons.get("needs_ocr")
    warnings = [
        offline and notice("roots_offline", _OFFLINE, count=offline, total=len(roots)),
        unreadable and notice("files_unreadable", _UNREADABLE, count=unreadable),
        scans and alive and not can_ocr and notice("ocr_missing", _NO_OCR, count=scans),
        watching_failed and notice("not_watching", _NOT_WATCHING),
        dispatch_failing and notice("not_dispatching", _NOT_DISPATCHING),
        context.roots.fault,
    ]
    facts: dict[str, int | str] = {
        "indexed": indexed,
        "pending": pending,
        "skipped": sum(reasons.values()),
        "roots": len(roots),
        "offline_roots": offline,
        "indexers": alive,
    }
    if scanned := [root.scanned_at for root in roots if root.scanned_at]:
        facts["last_scan"] = max(scanned).astimezone(context.settings.time_zone).isoformat(timespec="seconds")
    return ServiceStatus(
        components={
            "meilisearch": "ok" if context.engine.is_up() else "unavailable",
            "indexer": "ok" if alive else "unavailable",
        },
        facts=facts,
        warnings=[warning for warning in warnings if warning],
    )
