"""Long recalls take turns. Side by side they would end no sooner, and would leave the short ones no connection."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock, Semaphore

from ai_workspace.common.server.database import Busy

# Each that waits holds one of the server's 40 threads.
_PLACES = 24
_WAIT_SECONDS = 8


class Lane:
    def __init__(self) -> None:
        self._places, self._turn = Semaphore(_PLACES), Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with ExitStack() as held:
            if not self._places.acquire(blocking=False):
                raise Busy
            held.callback(self._places.release)
            if not self._turn.acquire(timeout=_WAIT_SECONDS):
                raise Busy
            held.callback(self._turn.release)
            yield
