"""A lane bounds how many batches of one step run at once, so that slow work never takes the threads of quick work."""

import logging
import time
from collections.abc import Callable, Sequence

import psycopg

from ai_workspace.api.errors import Unavailable
from workspace_search.engine.client import EngineError

_BATCH_SECONDS = 10
_REFUSED_SECONDS = 15

log = logging.getLogger(__name__)

# Does one piece of work, and returns how many of the lane's units that was: none if there is no work.
Hand = Callable[[], int]


class BatchFailed(Exception):
    """What Flower shows. An exception's own message can quote a document. The work stays queued in Postgres."""


class Lane:
    def __init__(self, unit: str, hands: Sequence[Hand], seconds: float = _BATCH_SECONDS) -> None:
        self.unit = unit
        self._seconds = seconds
        self.free = list(hands)
        self.pieces_done = 0

    def batch(self, on_first_piece: Callable[[], None]) -> int:
        """Returns how many units it did: none if the lane is full."""
        try:
            hand = self.free.pop()
        except IndexError:
            return 0
        done, end = 0, time.monotonic() + self._seconds
        try:
            while time.monotonic() < end and (units := hand()):
                if not done:
                    on_first_piece()
                done += units
                self.pieces_done += 1
        except psycopg.OperationalError:
            raise BatchFailed("postgres") from None
        except Exception as error:
            cause = error.cause if isinstance(error, EngineError) else type(error).__name__
            if cause not in ("unreachable", "index_not_found", Unavailable.__name__):
                log.exception("A batch failed (%s)", cause)
                # A batch that is refused, say for a full disk, is costly to send again.
                time.sleep(_REFUSED_SECONDS)
            raise BatchFailed(cause) from None
        finally:
            self.free.append(hand)
        return done
