"""What the hooks know of one chat in one checkout: times, counts and ids, and never what was said."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ai_workspace.connect import state

_LOOKED_AT = 40


class Session(NamedTuple):
    key: str
    url: str
    # Which token's hooks run in it.
    holder: str
    folder: str
    # Times are this machine's, in seconds.
    started: float
    # Work up to here was saved, or was asked about.
    settled: float
    last_stop: float = 0
    # What the server's clock is ahead by.
    skew: float = 0
    topic: str = ""
    transcript: str = ""
    # The items that the model has been shown, and where in the transcript its present context begins.
    given: Sequence[str] = ()
    context_start: int = 0
    was_prompted: bool = False
    # Turns since `settled`.
    talks: int = 0
    edits: int = 0

    def settle(self, at: float) -> "Session":
        return self._replace(settled=at, talks=0, edits=0, was_prompted=False)

    def save(self) -> bool:
        return state.write("sessions", self.key, self._asdict())


def load(key: str) -> Session | None:
    return _session(state.read("sessions", key))


def active_since(since: float) -> list[Session]:
    """Newest first."""
    return [session for record in state.written_since("sessions", since, _LOOKED_AT) if (session := _session(record))]


def _session(record: dict[str, Any]) -> Session | None:
    try:
        return Session(**record)
    except TypeError:
        return None
