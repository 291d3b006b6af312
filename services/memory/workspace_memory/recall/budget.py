"""Fills a reply up to its byte budget, most useful entries first, and counts the rest. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_json

from ai_workspace.common.client import Json

# The most that an entry can save by being shown: its list's line in `omitted`.
_MOST_SAVED = 32


@dataclass
class Section:
    """One list of a result. Entry n has its turn at `start + n * step`, among the entries of all sections."""

    name: str
    entries: Sequence[Any]
    start: float = 0
    step: float = 1
    # When there are more than were loaded.
    total: int = 0
    # Its one entry is an object whose fields go into the result itself.
    inline: bool = False
    oldest_first: bool = False
    shown: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.total = max(self.total, len(self.entries))

    def frame(self, shown: int, total: int) -> int:
        """The bytes that it takes beside its entries: its name and brackets, and its line in `omitted`."""
        counted = len(f'"{self.name}":{total - shown},') if total > shown else 0
        if not shown:
            return counted
        return counted - len("{}") if self.inline else counted + len(f'"{self.name}":[]')


@dataclass
class Draft:
    head: Json
    sections: list[Section]


def fit(drafts: Sequence[Draft], room: int) -> list[Json]:
    """`room` is what the budget leaves for the results. The first draft's head always fits the smallest budget."""
    turns = sorted(
        (section.start + position * section.step, rank, order, position, len(to_json(entry)) + len(","))
        for rank, draft in enumerate(drafts)
        for order, section in enumerate(draft.sections)
        for position, entry in enumerate(section.entries)
    )
    pages = [_Page(draft) for draft in drafts]
    room -= pages[0].include() - len(",")
    for _, rank, order, position, size in turns:
        room -= pages[rank].add(order, position, size, room)
    return [page.finished() for page in pages if page.included]


class _Page:
    """A draft being filled. An item that answers the query is in `matches` only until its own list reaches it."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._matches = next((each for each in draft.sections if each.name == "matches"), Section("matches", []))
        match_positions = {entry["id"]: position for position, entry in enumerate(self._matches.entries)}
        # For an entry of another section, where the same item is among the matches.
        self._twins = {
            (order, position): match_positions[entry["id"]]
            for order, section in enumerate(draft.sections if match_positions else ())
            for position, entry in enumerate(section.entries if section is not self._matches else ())
            if isinstance(entry, dict) and entry.get("id") in match_positions
        }
        self._moved: set[int] = set()
        frames = sum(section.frame(0, section.total) for section in draft.sections if section.total)
        self._left_out = sum(section.total for section in draft.sections)
        # The last line of `omitted` has no comma after it.
        self._unpaid = len(to_json(draft.head | {"omitted": {}})) + len(",") + frames - bool(self._left_out)
        self.included = False

    def include(self) -> int:
        """Returns the bytes of the result with no entries, the first time."""
        cost, self._unpaid, self.included = self._unpaid, 0, True
        return cost

    def add(self, order: int, position: int, size: int, room: int) -> int:
        """Shows the entry if it fits, and returns the bytes that this took."""
        section, twin = self._draft.sections[order], self._twins.get((order, position))
        if (twin is None and size > room + _MOST_SAVED) or (section is self._matches and position in self._moved):
            return 0
        shown = len(section.shown)
        cost = size + section.frame(shown + 1, section.total) - section.frame(shown, section.total)
        left_out = self._left_out - 1
        if twin is not None:
            cost -= self._saved_by_moving(twin)
            left_out -= twin not in self._matches.shown
        cost += not left_out
        if cost + self._unpaid > room:
            return 0
        section.shown.add(position)
        self._left_out = left_out
        if twin is not None:
            self._moved.add(twin)
            self._matches.shown.discard(twin)
            self._matches.total -= 1
        return cost + self.include()

    def finished(self) -> Json:
        result, omitted = dict(self._draft.head), {}
        for section in self._draft.sections:
            if section.shown:
                entries = [section.entries[each] for each in sorted(section.shown, reverse=section.oldest_first)]
                result |= entries[0] if section.inline else {section.name: entries}
            if left_out := section.total - len(section.shown):
                omitted[section.name] = left_out
        return result | {"omitted": omitted}

    def _saved_by_moving(self, position: int) -> int:
        matches = self._matches
        shown, is_shown = len(matches.shown), position in matches.shown
        entry = len(to_json(matches.entries[position])) + len(",") if is_shown else 0
        return entry + matches.frame(shown, matches.total) - matches.frame(shown - is_shown, matches.total - 1)
