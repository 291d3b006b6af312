"""Which roots the settings name."""

import logging
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ai_workspace.api.documents import DEFAULT_ROOT, AllowedRoot, AllowedRoots
from ai_workspace.api.errors import SetupError
from workspace_search.roots.names import displayed
from workspace_search.settings import SearchSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Root:
    label: str
    path: Path
    host_path: str


class RootConfig:
    """Follows the roots file as it changes. A broken file withdraws nothing: the last good one stays in force."""

    def __init__(self, settings: SearchSettings) -> None:
        documents = AllowedRoot(
            label=DEFAULT_ROOT, path=str(settings.documents), host_path=settings.documents_host_path or None
        )
        self._fixed = [documents, *_parse(f'{{"roots": {settings.roots}}}'.encode(), "AIW_ROOTS")]
        self._file = settings.roots_file
        self._roots = self._load()
        self.fault: str | None = None

    def current(self) -> dict[str, Root]:
        try:
            self._roots, self.fault = self._load(), None
        except SetupError as error:
            if self.fault != error.message:
                log.warning(error.message)
            self.fault = error.message
        return self._roots

    def find(self, label: str, host_path: str) -> Root | None:
        """The root that a catalogue row belongs to, unless it has been withdrawn or replaced since."""
        root = self.current().get(label)
        return root if root and root.host_path == host_path else None

    def _load(self) -> dict[str, Root]:
        allowed = [*self._fixed, *self._from_file()]
        roots = {
            each.label: Root(each.label, Path(each.path), displayed(str(Path(each.host_path or each.path))))
            for each in allowed
        }
        if len(roots) < len(allowed):
            raise SetupError("Two document roots have the same label. Give each its own.")
        return roots

    def _from_file(self) -> list[AllowedRoot]:
        try:
            return _parse(self._file.read_bytes(), "the roots file") if self._file else []
        except FileNotFoundError:
            return []
        except OSError as error:
            raise SetupError(f"Cannot read the roots file: {error.strerror}.") from None


def _parse(data: bytes, source: str) -> list[AllowedRoot]:
    try:
        return AllowedRoots.model_validate_json(data.removeprefix(b"\xef\xbb\xbf")).roots
    except ValidationError as error:
        fault = error.errors()[0]["msg"]
        raise SetupError(f"Correct {source}, or write it again with `ai-workspace allow-root`: {fault}.") from None
