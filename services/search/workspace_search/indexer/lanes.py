"""A lane bounds how many tasks of one kind run at once, so that slow work never takes the threads of quick work."""

import logging
import threading
from collections.abc import Callable, Sequence

import psycopg

from workspace_search.engine.client import EngineError

_REFUSED_SECONDS = 15

log = logging.getLogger(__name__)

# Does one piece of work, and returns whether there may be more.
Hand = Callable[[], bool]


class Lane:
    def __init__(self, name: str, hands: Sequence[Hand], stopping: threading.Event) -> None:
        self._name = name
        self._free = list(hands)
        self._stopping = stopping
        self._lock = threading.Lock()
        self._called_again = False
        self._failing = False
        self.pieces_done = 0

    @property
    def has_free_hand(self) -> bool:
        return bool(self._free)

    def drain(self, on_first_piece: Callable[[], None] = lambda: None) -> int:
        """Works until nothing is left, and returns how many pieces it did. Returns at once if the lane is full."""
        with self._lock:
            if not self._free:
                self._called_again = True
                return 0
            hand = self._free.pop()
        done = 0
        try:
            while not self._stopping.is_set():
                if hand():
                    done += 1
                    self.pieces_done += 1
                    if done == 1:
                        on_first_piece()
                elif self._called_again:
                    self._called_again = False
                else:
                    break
            self._failing = False
        except Exception as error:
            self._recover_from(error)
        finally:
            with self._lock:
                self._free.append(hand)
        return done

    def _recover_from(self, error: Exception) -> None:
        if isinstance(error, psycopg.OperationalError | EngineError):
            cause = error.cause if isinstance(error, EngineError) else "postgres"
            if not self._failing:
                log.warning("The %s step must wait (%s)", self._name, cause)
            self._failing = True
            if cause in ("postgres", "unreachable", "index_not_found"):
                return
        else:
            # Left to Celery, the exception's message would be logged, and it can quote a document.
            log.error("The %s step failed", self._name, exc_info=error)
        # A batch that is refused, say for a full disk, is costly to send again.
        self._stopping.wait(_REFUSED_SECONDS)
