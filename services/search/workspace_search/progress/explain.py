"""Says why a file is, or is not, found."""

import unicodedata
from contextlib import suppress

from ai_workspace.api.causes import code_of
from ai_workspace.api.documents import Explanation, Explanations
from ai_workspace.common.server.database import Connection
from workspace_search.catalogue import indexers, jobs
from workspace_search.catalogue.files import File
from workspace_search.context import Context
from workspace_search.progress import store
from workspace_search.roots import availability, disk, names
from workspace_search.roots.scope import locate
from workspace_search.roots.store import KnownRoot

_MOST_NAMESAKES = 20
_OUTSIDE = "It is in none of the roots. Add its folder with `ai-workspace allow-root`."
_NO_SUCH_NAME = "No scanned file has this name. Give its whole path to learn more."
_NOT_SCANNED = "It has changed since the last scan. Run `ai-workspace index`."


def explain(context: Context, path: str) -> Explanations:
    with context.pool.connection() as connection:
        roots = context.allowed_roots(connection)
        if found := _place(path, roots):
            places = [found]
        else:
            by_id = {root.id: root for root in roots}
            files = store.called(connection, names.filename(path), _MOST_NAMESAKES) if path[0] != "/" else []
            places = [(by_id[file.root_id], file.path) for file in files if file.root_id in by_id]
        results = [_explain(context, connection, *place) for place in places]
    if results:
        return Explanations(results=results)
    if "/" in path:
        return Explanations(results=[Explanation(path=path, state="outside_roots", message=_OUTSIDE)])
    return Explanations(results=[Explanation(path=path, state="missing", message=_NO_SUCH_NAME)])


def _place(path: str, roots: list[KnownRoot]) -> tuple[KnownRoot, str] | None:
    """A root given as a relative path is recognised inside an absolute one too."""
    relative = (root.host_path for root in roots if not root.host_path.startswith("/"))
    tails = [path[path.index(f"/{each}/") + 1 :] for each in relative if f"/{each}/" in path]
    return next(filter(None, (locate(each, roots) for each in (path, *tails))), None)


def _explain(context: Context, connection: Connection, root: KnownRoot, path: str) -> Explanation:
    shown = names.owner_path(root.host_path, path)
    if root.offline:
        message = f"Its root is offline. {availability.ADVICE[root.offline]}"
        return Explanation(path=shown, state="offline", reason=root.offline, message=message)
    file = store.at_or_above(connection, root.id, path)
    if file and file.reason and (file.path != path or not file.signature.inode):
        cause = "" if file.path != path else code_of(file.detail)
        where = "" if file.path == path else f"It lies in {file.owner_path}. "
        return Explanation(
            path=shown, state="skipped", reason=file.reason, message=f"{where}{file.detail}", cause=cause
        )
    now = _signature(context, root, [file.raw_path] if file else [path, unicodedata.normalize("NFD", path)])
    if now is None and not (file and file.reason == "unreadable"):
        return Explanation(path=shown, state="missing", message="There is no file at this path.")
    if file is None or (now and now[:2] != file.signature[:2]):
        return Explanation(path=shown, state="not_scanned", message=_NOT_SCANNED)
    return _catalogued(connection, file)


def _catalogued(connection: Connection, file: File) -> Explanation:
    if jobs.is_queued(connection, file.key):
        message = "It is waiting to be indexed."
        if not indexers.census(connection)[0]:
            message += " No indexer is running; see `ai-workspace status`."
        return Explanation(path=file.owner_path, state="pending", message=message)
    if file.reason:
        return Explanation(
            path=file.owner_path,
            state="skipped",
            reason=file.reason,
            message=file.detail or "",
            cause=code_of(file.detail),
        )
    message = f"It is indexed. `ai-workspace read {file.id}` shows the text that search sees."
    return Explanation(path=file.owner_path, state="indexed", message=message, id=file.id)


def _signature(context: Context, known: KnownRoot, raw_paths: list[str]) -> disk.Signature | None:
    if root := context.roots.find(known.label, known.host_path):
        for raw_path in raw_paths:
            with suppress(disk.Gone, disk.NotAFile, disk.Unreadable, availability.Offline):
                availability.probe(root)
                return disk.signature_of(root.path, raw_path)
    return None
