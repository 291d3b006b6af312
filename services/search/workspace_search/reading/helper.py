"""A child process that requests use in turn."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ai_workspace.api.errors import Unavailable
from workspace_search.extraction import ExtractionError, Extractor, Limits
from workspace_search.reading.failures import failure

_IDLE_SECONDS = 60
_TURN_SECONDS = 30
# Each waiting request holds one of the service's threads, which searches need too.
_MOST_WAITING = 8


class Helper:
    def __init__(self, limits: Limits) -> None:
        self._extractor = Extractor(limits, idle_seconds=_IDLE_SECONDS)
        self._places = threading.Semaphore(_MOST_WAITING)
        self._busy = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[Callable[..., tuple[dict[str, Any], bytes]]]:
        """Gives `Extractor.call`. Read the file inside, so that only one is in memory."""
        refusal = Unavailable("Other files are being worked on. Try again in a moment.")
        if not self._places.acquire(blocking=False):
            raise refusal
        has_turn = self._busy.acquire(timeout=_TURN_SECONDS)
        self._places.release()
        if not has_turn:
            raise refusal
        try:
            yield self._extractor.call
        except ExtractionError as error:
            raise failure(error.reason, error.message) from None
        finally:
            self._busy.release()
