"""What memory's features ask of the model."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from ai_workspace.api.embedding import Vector
from ai_workspace.common.meaning.embedder import Embedder
from ai_workspace.common.meaning.filler import Filler
from ai_workspace.common.meaning.store import digest_of
from ai_workspace.common.server.database import Connection
from workspace_memory.meaning.store import ITEMS, MESSAGES
from workspace_memory.settings import MemorySettings

_A_MOMENTS_WRITES = 20


class Meaning:
    def __init__(self, settings: MemorySettings) -> None:
        self.embedder = Embedder(settings)
        self._items = Filler(settings.conninfo, ITEMS, self.embedder)
        self._messages = Filler(settings.conninfo, MESSAGES, self.embedder)

    @asynccontextmanager
    async def filling(self, _app: object) -> AsyncIterator[None]:
        for filler in (self._items, self._messages):
            filler.start()
        yield
        for filler in (self._items, self._messages):
            filler.stop()

    def of_query(self, query: str) -> Vector | None:
        return self.embedder.query(query)

    def of_texts(self, connection: Connection, texts: Collection[str]) -> dict[str, Vector]:
        """From the store, or else from the model. Those that would keep the caller waiting are left out."""
        digests = {text: digest_of(text) for text in texts}
        known = self._items.offered | ITEMS.stored(connection, digests.values())
        missing = [text for text, digest in digests.items() if digest not in known]
        answers = zip(missing, self.embedder.now(missing), strict=True)
        made = {digests[text]: vector for text, vector in answers if vector}
        self._items.offer(made)
        known |= made
        return {text: known[digest] for text, digest in digests.items() if digest in known}

    def notice(self, connection: Connection) -> str | None:
        """Why a recall may have missed what only meaning would find."""
        if self.embedder.state == "on" and ITEMS.is_behind(connection, _A_MOMENTS_WRITES):
            return "Some of memory is found only by its words so far: the embedder is catching up."
        return self.embedder.notice
