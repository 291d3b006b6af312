"""Calls to the embedder. While it is down, slow or off, a caller who is waiting gets None at once."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal

from ai_workspace.api.embedding import MAX_CHARACTERS, MAX_TEXTS, Lane, Vector
from ai_workspace.api.errors import HubError
from ai_workspace.common.client import Json
from ai_workspace.common.server.database import DatabaseSettings
from ai_workspace.common.server.peers import peer
from ai_workspace.common.text.exact import is_exact

_PATIENCE_SECONDS = 1.5
_BACKGROUND_SECONDS = 600
_PROBE_PAUSE_SECONDS = 1
_PROBE = {"text": "ready"}
_NOTICES = {
    "off": "Searched by words only: search by meaning is off.",
    "unavailable": "Searched by words only: the embedder is not answering.",
}

log = logging.getLogger(__name__)


class MeaningSettings(DatabaseSettings):
    embedder_url: str = ""
    model: str = ""


class Embedder:
    def __init__(self, settings: MeaningSettings) -> None:
        self.is_on = bool(settings.embedder_url) and settings.model != "off"
        self._urgent = peer(settings, "embedder", settings.embedder_url, timeout=_PATIENCE_SECONDS)
        self._patient = peer(settings, "embedder", settings.embedder_url, timeout=_BACKGROUND_SECONDS)
        # Calls go through threads, since no timeout of the client's covers looking up a stopped container's name.
        self._threads = ThreadPoolExecutor(16)
        self._is_down = False
        self._probing = threading.Lock()

    @property
    def state(self) -> Literal["on", "off", "unavailable"]:
        """As of the last call."""
        return "off" if not self.is_on else "unavailable" if self._is_down else "on"

    @property
    def notice(self) -> str | None:
        return _NOTICES.get(self.state)

    def check(self) -> Literal["on", "off", "unavailable"]:
        if self.is_on:
            self._call("/query", _PROBE)
        return self.state

    def query(self, text: str, frame: str = "{}") -> Vector | None:
        """Also None for a query that must match as it is written."""
        return self.begin_query(text, frame)()

    def begin_query(self, text: str, frame: str = "{}") -> Callable[[], Vector | None]:
        """Returns at once, with the function that waits for the answer."""
        if self.state != "on" or is_exact(text):
            return lambda: None
        call = self._threads.submit(self._urgent.post, "/query", {"text": text[:MAX_CHARACTERS], "frame": frame})
        return lambda: (self._answer_to(call) or [None])[0]

    def now(self, texts: Sequence[str]) -> list[Vector | None]:
        """As many as the embedder can make without keeping the caller waiting, the first ones first."""
        sent = [text[:MAX_CHARACTERS] for text in texts[:MAX_TEXTS]]
        made = (self._call("/now", {"texts": sent}) if sent and self.state == "on" else None) or []
        return made + [None] * (len(texts) - len(made))

    def later(self, texts: Sequence[str], lane: Lane) -> list[Vector]:
        """Waits for its turn, and raises if the embedder is down."""
        body = {"texts": [text[:MAX_CHARACTERS] for text in texts], "lane": lane}
        return list(self._patient.post("/later", body)["vectors"])

    def _call(self, path: str, body: Json) -> list[Vector | None] | None:
        return self._answer_to(self._threads.submit(self._urgent.post, path, body))

    def _answer_to(self, call: Future[Json]) -> list[Vector | None] | None:
        try:
            vectors = list(call.result(_PATIENCE_SECONDS)["vectors"])
        except (HubError, TimeoutError):
            call.cancel()
            self._is_down = True
            if self._probing.acquire(blocking=False):
                threading.Thread(target=self._probe_until_it_answers, daemon=True).start()
            return None
        self._is_down = False
        return vectors

    def _probe_until_it_answers(self) -> None:
        log.warning("The embedder is not answering. Searches go by words until it does")
        while self._is_down:
            time.sleep(_PROBE_PAUSE_SECONDS)
            self._call("/query", _PROBE)
        self._probing.release()
        # A call that failed just now found the lock still taken.
        if self._is_down:
            self._call("/query", _PROBE)
