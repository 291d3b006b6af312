"""What every part of a search process works with."""

from dataclasses import dataclass
from functools import cached_property

from ai_workspace.common.meaning.embedder import Embedder
from ai_workspace.common.server.database import Connection, Pool
from workspace_search.engine.client import Engine
from workspace_search.exclusions import Exclusions
from workspace_search.roots.config import RootConfig
from workspace_search.roots.store import KnownRoot, known_roots
from workspace_search.settings import SearchSettings


@dataclass(frozen=True)
class Context:
    settings: SearchSettings
    pool: Pool
    engine: Engine
    roots: RootConfig
    exclusions: Exclusions

    @classmethod
    def create(cls, settings: SearchSettings, pool: Pool) -> "Context":
        return cls(settings, pool, Engine(settings), RootConfig(settings), Exclusions(settings.exclude))

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self.settings)

    def allowed_roots(self, connection: Connection) -> list[KnownRoot]:
        """A withdrawn root is left out at once, before a scan has purged it."""
        allowed = {(root.label, root.host_path) for root in self.roots.current().values()}
        return [root for root in known_roots(connection) if (root.label, root.host_path) in allowed]
