"""One page of a folder, from the catalogue."""

from typing import Any

from ai_workspace.api.errors import HubError, NotFound
from ai_workspace.api.folders import Browse, FolderEntry, Listing
from workspace_search.browsing import store
from workspace_search.catalogue.files import File, instant
from workspace_search.context import Context
from workspace_search.reading.presence import Presence
from workspace_search.roots import availability, disk
from workspace_search.roots.scope import scope_of
from workspace_search.roots.store import KnownRoot

PAGE = 100


def browse(context: Context, request: Browse) -> Listing:
    with context.pool.connection() as connection:
        roots = context.allowed_roots(connection)
        if not request.folder.strip("/. "):
            entries = [_folder(context, root.label, store.totals(connection, root.id), root) for root in roots]
            return Listing(folder="", results=entries[request.offset :], total=len(entries), next_offset=None)
        scope = scope_of(request.folder, roots)
        root = next(root for root in roots if root.id in scope.root_ids)
        children, excluded = store.children(connection, scope, request.sort)
        prefix = f"{scope.path}/" if scope.path else ""
        # The patterns may be newer than the last scan.
        allowed = [child for child in children if not _is_excluded(context, prefix + child["name"], child)]
        page = allowed[request.offset : request.offset + PAGE]
        files = store.by_keys(connection, [child["key"] for child in page if not child["is_folder"]])
    if scope.path and not allowed and (not excluded or context.exclusions.of_path(f"{prefix}file")):
        advice = "No folder with files is at this path. List its parent, or leave out folder for the roots."
        raise NotFound(advice, field="folder")
    presence = Presence(context, roots)
    entries = []
    for child in page:
        if child["is_folder"]:
            entries.append(_folder(context, child["name"], child, root))
        elif child["key"] in files:
            entries.append(_file(context, files[child["key"]], presence))
    excluded += len(children) - len(allowed)
    notices = [
        root.offline and f"The root is offline. {availability.ADVICE[root.offline]}",
        excluded and f"{excluded} excluded files or folders are not listed.",
    ]
    end = request.offset + PAGE
    return Listing(
        folder=f"{root.label}/{scope.path}".rstrip("/"),
        results=entries,
        total=len(allowed),
        next_offset=end if end < len(allowed) else None,
        notices=[notice for notice in notices if notice],
    )


def _is_excluded(context: Context, path: str, child: dict[str, Any]) -> bool:
    return bool(context.exclusions.of_path(f"{path}/file" if child["is_folder"] else path))


def _folder(context: Context, name: str, totals: dict[str, Any], root: KnownRoot) -> FolderEntry:
    modified_at = instant(totals["mtime_ns"], context.settings.time_zone) if totals["files"] else None
    status = "root_unavailable" if root.offline else None
    return FolderEntry(filename=name, kind="folder", modified_at=modified_at, files=totals["files"], status=status)


def _file(context: Context, file: File, presence: Presence) -> FolderEntry:
    status: str = "available" if file.content_id else file.reason or "available"
    signature = file.signature
    try:
        with presence.reaching(file) as root:
            signature = disk.signature_of(root, file.raw_path)
    except HubError as error:
        status = error.code
    modified_at = instant(signature.mtime_ns, context.settings.time_zone)
    return FolderEntry(
        filename=file.filename, kind="file", modified_at=modified_at, id=file.id, status=status, size=signature.size
    )
