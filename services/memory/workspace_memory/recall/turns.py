"""What a reply gives room to first. Entries are tried in the order of their turns, the lowest first. No I/O."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from workspace_memory.model.importance import is_essential
from workspace_memory.model.items import Item


class Pace(NamedTuple):
    """A list's first turn, and the wait between its entries. A shorter wait means more of the budget."""

    start: float = 0
    step: float = 1


# The answer comes before anything. Then every list has its first turn before any has a second.
_PACES = {
    "matches": Pace(-1, 1.1),
    "rules": Pace(0, 0.05),
    "status": Pace(0, 0.2),
    "context": Pace(0, 1.5),
    "failed_approaches": Pace(0, 1.5),
    "links": Pace(0, 3),
    "days": Pace(5, 4),
    **dict.fromkeys(("name", "repo", "active_agents"), Pace(0.1)),
}
# The items that are cut last follow each other this closely.
_PRESSING_STEP = 0.2
_DUE_SOON = timedelta(days=14)
_ASKED_FOR_SPEEDUP = 3
# What tells whether a topic beside the best one is worth a call of its own.
_GIST = ("matches", "status", "next", "name")
_GIST_DELAY, _RUNNER_UP_SLOWDOWN = 1.5, 4
_PEER_DELAY = 1


@dataclass(frozen=True)
class Emphasis:
    """How one topic shares the reply with the others."""

    rank: int
    asked_for: Collection[str]
    # The topics are equals, as in "what did we do today?".
    among_peers: bool
    # The topic was found by its answers, so the rest of it is only there to place them.
    answers_only: bool

    def turns(self, name: str, count: int) -> list[float]:
        start, step = self._pace(name)
        return [start + position * step for position in range(count)]

    def turns_of(self, name: str, items: Sequence[Item], today: date) -> list[float]:
        """`items` are newest first. The pressing ones take the first turns, and close together."""
        pressing = _pressing(items, today) if name not in ("rules", "status") else []
        start, step = self._pace(name)
        turns = {item.id: start + place * min(step, _PRESSING_STEP) for place, item in enumerate(pressing)}
        ordinary = (item for item in items if item.id not in turns)
        turns |= dict(
            zip((item.id for item in ordinary), self.turns(name, len(items) + 1)[bool(pressing) :], strict=False)
        )
        return [turns[item.id] for item in items]

    def _pace(self, name: str) -> Pace:
        start, step = _PACES.get(name, Pace())
        is_asked_for = name in self.asked_for
        if is_asked_for:
            step /= _ASKED_FOR_SPEEDUP
        if self.among_peers:
            # Every topic is named before any is described at length.
            comes_first = is_asked_for or (name == "status" and not self.asked_for)
            return Pace(start if comes_first else max(start, 0) + _PEER_DELAY, step)
        if self.answers_only and name == "matches":
            return Pace(start + self.rank * _PRESSING_STEP, _PRESSING_STEP * (1 + self.rank))
        if self.rank:
            delay = _GIST_DELAY if name in _GIST else _RUNNER_UP_SLOWDOWN * self.rank
            return Pace(start + delay, step * _RUNNER_UP_SLOWDOWN * self.rank)
        return Pace(start, step)


def _pressing(items: Sequence[Item], today: date) -> list[Item]:
    """What is due, the nearest first; prohibitions and goals; and the context that the topic began with."""
    due = sorted(
        (item for item in items if item.due and item.due <= today + _DUE_SOON), key=lambda item: item.due or today
    )
    essential = [item for item in items if is_essential(item)]
    opening = [item for item in items if item.kind == "context" and item.event == items[-1].event][:1]
    return list({item.id: item for item in (*due, *essential, *opening)}.values())
