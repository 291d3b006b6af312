"""A lane bounds how many batches of one step run at once, so that slow work never takes the threads of quick work."""

import logging
import time
from collections.abc import Callable, Sequence

import psycopg

from workspace_search.engine.client import EngineError

_BATCH_SECONDS = 10
_REFUSED_SECONDS = 15

log = logging.getLogger(__name__)

# Does one piece of work, and returns whether there was one.
Hand = Callable[[], bool]


class BatchFailed(Exception):
    """What Flower shows. An exception's own message can quote a document. The work stays queued in Postgres."""


class Lane:
    def __init__(self, hands: Sequence[Hand]) -> None:
        self.free = list(hands)
        self.pieces_done = 0

    def batch(self, on_first_piece: Callable[[], None]) -> int:
        """Returns how many pieces it did: none if the lane is full."""
        try:
            hand = self.free.pop()
        except IndexError:
            return 0
        done, end = 0, time.monotonic() + _BATCH_SECONDS
        try:
            while time.monotonic() < end and hand():
                done += 1
                self.pieces_done += 1
                if done == 1:
                    on_first_piece()
        except psycopg.OperationalError:
            raise BatchFailed("postgres") from None
        except Exception as error:
            cause = error.cause if isinstance(error, EngineError) else type(error).__name__
            if cause not in ("unreachable", "index_not_found"):
                log.exception("A batch failed (%s)", cause)
                # A batch that is refused, say for a full disk, is costly to send again.
                time.sleep(_REFUSED_SECONDS)
            raise BatchFailed(cause) from None
        finally:
            self.free.append(hand)
        return done
