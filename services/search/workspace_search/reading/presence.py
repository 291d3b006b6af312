"""Whether a catalogued file can be read at this moment, and if not, the error that says why."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ai_workspace.api.documents import RootUnavailable, SourceUnavailable
from ai_workspace.api.errors import NotAllowed, NotFound
from workspace_search.catalogue import files
from workspace_search.catalogue.files import File
from workspace_search.context import Context
from workspace_search.roots import availability, disk
from workspace_search.roots.availability import Offline
from workspace_search.roots.config import Root
from workspace_search.roots.store import KnownRoot

GONE = "The file has been deleted or moved. Search for it again, and do not quote it from memory."
WITHDRAWN = "The owner no longer allows this file to be read."


class Presence:
    """Lives for one request, and looks at each root once."""

    def __init__(self, context: Context, roots: list[KnownRoot]) -> None:
        self._context = context
        self._known = {root.id: root for root in roots}
        self._offline: dict[int, Offline | None] = {}

    @contextmanager
    def reaching(self, file: File) -> Iterator[Path]:
        """Gives the folder of the file's root, and words the failure of what is done with the file there."""
        root = self._context.roots.find(file.label, file.host_path)
        if root is None or file.root_id not in self._known:
            raise NotAllowed(WITHDRAWN)
        if file.reason == "excluded" or self._context.exclusions.of_path(file.path):
            raise NotAllowed(WITHDRAWN)
        try:
            self._confirm(root, self._known[file.root_id])
            try:
                yield root.path
            except disk.Gone:
                availability.confirm_not_empty(root, self._context.exclusions)
                raise SourceUnavailable(GONE) from None
        except Offline as offline:
            self._offline[file.root_id] = offline
            raise RootUnavailable(f"The file's root is offline. {availability.ADVICE[offline.reason]}") from None
        except disk.NotAFile:
            raise NotAllowed("A link or a special file has taken the file's place, and is never opened.") from None
        except disk.Unreadable as error:
            raise NotAllowed(str(error)) from None

    def is_offline(self, root: KnownRoot) -> bool:
        """As seen in this request, or else by the last scan."""
        return bool(self._offline.get(root.id, root.offline))

    def _confirm(self, root: Root, known: KnownRoot) -> None:
        if known.id not in self._offline:
            availability.confirm(self._context.pool, root, known)
            self._offline[known.id] = None
        if found := self._offline[known.id]:
            raise found


def locate(context: Context, artifact_id: str) -> tuple[File, Presence]:
    """The file that an id was given out for. Nothing of it may be shown before `Presence.reaching` has let it by."""
    with context.pool.connection() as connection:
        if file := files.by_ids(connection, [artifact_id]).get(artifact_id):
            return file, Presence(context, context.allowed_roots(connection))
        if former := files.departed(connection, [artifact_id]).get(artifact_id):
            raise SourceUnavailable(GONE) if former["root_id"] else NotAllowed(WITHDRAWN)
    raise NotFound("No document has this id. Use an id from search_local; paths are not accepted.", field="artifact_id")
