"""The state of the index, for its owner."""

from ai_workspace.api.causes import code_of
from ai_workspace.api.documents import IndexState, ListSkipped, RootReport, SkippedFile, SkippedFiles
from ai_workspace.api.embedding import MeaningProgress
from ai_workspace.api.errors import Conflict, NotFound
from workspace_search.context import Context
from workspace_search.meaning.store import PASSAGES
from workspace_search.progress import store
from workspace_search.roots import availability
from workspace_search.roots import store as roots
from workspace_search.roots.scope import scope_of


def index_state(context: Context) -> IndexState:
    with context.pool.connection() as connection:
        indexed, pending, reasons = store.totals(connection)
        known = context.allowed_roots(connection)
        ready, (_, waiting) = PASSAGES.count(connection), PASSAGES.backlog(connection)
    reports = [
        RootReport(
            label=root.label,
            status="offline" if root.offline else "available",
            path=root.host_path,
            reason=root.offline,
            advice=availability.ADVICE[root.offline] if root.offline else None,
            scanned_at=root.scanned_at and root.scanned_at.astimezone(context.settings.time_zone),
        )
        for root in known
    ]
    skipped = sum(reasons.values())
    meaning = MeaningProgress(
        state=context.embedder.check() if waiting else context.embedder.state, ready=ready, waiting=waiting
    )
    return IndexState(
        indexed=indexed, pending=pending, skipped=skipped, skipped_by_reason=reasons, meaning=meaning, roots=reports
    )


def skipped_files(context: Context, request: ListSkipped) -> SkippedFiles:
    with context.pool.connection() as connection:
        page, total = store.skipped(connection, scope_of(request.folder, context.allowed_roots(connection)), request)
    results = [
        SkippedFile(
            path=file.owner_path,
            filename=file.filename,
            reason=file.reason,
            detail=file.detail or "",
            cause=code_of(file.detail),
        )
        for file in page
        if file.reason
    ]
    end = request.offset + len(results)
    return SkippedFiles(results=results, total=total, next_offset=end if end < total else None)


def accept_root(context: Context, label: str) -> None:
    """Lets the next scan take whatever is in the root's folder for the root, and drop the files that are not there."""
    with context.pool.connection() as connection:
        known = next((root for root in context.allowed_roots(connection) if root.label == label), None)
    if known is None or (root := context.roots.find(known.label, known.host_path)) is None:
        raise NotFound("No root has this label. `ai-workspace index --status` lists them.", field="label")
    try:
        availability.probe(root)
    except availability.Offline as offline:
        raise Conflict(f"There is nothing to accept. {availability.ADVICE[offline.reason]}", field="label") from None
    with context.pool.connection() as connection:
        roots.accept(connection, known.id)
