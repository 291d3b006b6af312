"""One page of a folder, from the catalogue."""

from dataclasses import dataclass
from typing import Any

from ai_workspace.api.errors import HubError, NotFound
from ai_workspace.api.folders import FOLDER_PAGE, Browse, FolderEntry, Listing
from ai_workspace.common.server.database import Connection
from workspace_search.browsing import store
from workspace_search.catalogue.files import File, instant
from workspace_search.context import Context
from workspace_search.reading.presence import Presence
from workspace_search.roots import availability, disk
from workspace_search.roots.scope import Scope, scope_of
from workspace_search.roots.store import KnownRoot


@dataclass(frozen=True)
class FolderPage:
    root: KnownRoot
    folder: str
    children: list[dict[str, Any]]
    # Those of the children that are files, by key and in the same order.
    files: dict[int, File]
    total: int
    excluded: int


def browse(context: Context, request: Browse) -> Listing:
    with context.pool.connection() as connection:
        roots = context.allowed_roots(connection)
        if not request.folder.strip("/. "):
            entries = [folder_entry(context, store.totals(connection, r.id) | {"name": r.label}, r) for r in roots]
            return Listing(folder="", results=entries[request.offset :], total=len(entries), next_offset=None)
        page = folder_page(context, connection, roots, request)
    presence = Presence(context, roots)
    entries = []
    for child in page.children:
        if child["is_folder"]:
            entries.append(folder_entry(context, child, page.root))
        elif child["key"] in page.files:
            entries.append(_file(context, page.files[child["key"]], presence))
    notices = [
        page.root.offline and f"The root is offline. {availability.ADVICE[page.root.offline]}",
        page.excluded and f"{page.excluded} excluded files or folders are not listed.",
    ]
    end = request.offset + FOLDER_PAGE
    return Listing(
        folder=page.folder,
        results=entries,
        total=page.total,
        next_offset=end if end < page.total else None,
        notices=[notice for notice in notices if notice],
    )


def folder_page(context: Context, connection: Connection, roots: list[KnownRoot], request: Browse) -> FolderPage:
    scope = scope_of(request.folder, roots)
    root = next((root for root in roots if root.id in scope.root_ids), None)
    children, excluded = children_of(context, connection, scope, request.sort)
    is_unknown = scope.path and not children and (not excluded or context.exclusions.of_path(f"{scope.path}/file"))
    if root is None or is_unknown:
        advice = "No folder with files is at this path. List its parent, or leave out folder for the roots."
        raise NotFound(advice, field="folder")
    shown = children[request.offset : request.offset + FOLDER_PAGE]
    keys = [child["key"] for child in shown if not child["is_folder"]]
    found = store.by_keys(connection, keys)
    files = {key: found[key] for key in keys if key in found}
    return FolderPage(root, f"{root.label}/{scope.path}".rstrip("/"), shown, files, len(children), excluded)


def children_of(
    context: Context, connection: Connection, scope: Scope, sort: str = "name"
) -> tuple[list[dict[str, Any]], int]:
    """And how many more are excluded."""
    children, excluded = store.children(connection, scope, sort)
    prefix = f"{scope.path}/" if scope.path else ""
    # The patterns may be newer than the last scan.
    allowed = [child for child in children if not _is_excluded(context, prefix + child["name"], child)]
    return allowed, excluded + len(children) - len(allowed)


def _is_excluded(context: Context, path: str, child: dict[str, Any]) -> bool:
    return bool(context.exclusions.of_path(f"{path}/file" if child["is_folder"] else path))


def folder_entry(context: Context, row: dict[str, Any], root: KnownRoot) -> FolderEntry:
    modified_at = instant(row["mtime_ns"], context.settings.time_zone) if row["files"] else None
    status = "root_unavailable" if root.offline else None
    return FolderEntry(filename=row["name"], kind="folder", modified_at=modified_at, files=row["files"], status=status)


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
