"""Fills a reply up to its byte budget, most useful entries first, and counts the rest. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_json

from ai_workspace.client import Json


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
    shown: dict[int, int] = field(default_factory=dict)
    shown_bytes: int = 0

    def __post_init__(self) -> None:
        self.total = max(self.total, len(self.entries))

    @property
    def size(self) -> int:
        """The bytes that it adds to its result, with its commas and its line in `omitted`."""
        left_out = self.total - len(self.shown)
        counted = len(self.name) + len(str(left_out)) + len('"":,') if left_out else 0
        if not self.shown:
            return counted
        return counted + self.shown_bytes + (-len("{}") if self.inline else len(self.name) + len('"":[]'))

    def show(self, position: int) -> None:
        self.shown[position] = len(to_json(self.entries[position])) + len(",")
        self.shown_bytes += self.shown[position]

    def hide(self, position: int) -> None:
        self.shown_bytes -= self.shown.pop(position)


@dataclass
class Draft:
    head: Json
    sections: list[Section]
    included: bool = False

    def finished(self) -> Json:
        result = dict(self.head)
        for section in self.sections:
            entries = [section.entries[position] for position in sorted(section.shown, reverse=section.oldest_first)]
            if entries:
                result |= entries[0] if section.inline else {section.name: entries}
        left_out = ((section.name, section.total - len(section.shown)) for section in self.sections)
        return result | {"omitted": {name: count for name, count in left_out if count}}


def fit(drafts: Sequence[Draft], room: int) -> list[Json]:
    """`room` is what the budget leaves for the results. The first draft's head always fits the smallest budget."""
    turns = sorted(
        (section.start + position * section.step, rank, order, position)
        for rank, draft in enumerate(drafts)
        for order, section in enumerate(draft.sections)
        for position in range(len(section.entries))
    )
    pages = [_Page(draft) for draft in drafts]
    for page in pages[:1]:
        room -= page.include()
    for _, rank, order, position in turns:
        room -= pages[rank].add(order, position, room)
    return [draft.finished() for draft in drafts if draft.included]


class _Page:
    """A draft being filled. An item that answers the query is in `matches` only until its own list reaches it."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._matches = next((each for each in draft.sections if each.name == "matches"), Section("matches", []))
        self._match_positions = {entry["id"]: position for position, entry in enumerate(self._matches.entries)}
        self._moved: set[int] = set()
        self._empty_size = len(to_json(draft.head | {"omitted": {}})) + len(",") + sum(s.size for s in draft.sections)

    def include(self) -> int:
        self._draft.included = True
        return self._empty_size

    def add(self, order: int, position: int, room: int) -> int:
        """Shows the entry if it fits, and returns the bytes that this took."""
        section, matches = self._draft.sections[order], self._matches
        if section is matches and position in self._moved:
            return 0
        entry = section.entries[position]
        is_item = section is not matches and isinstance(entry, dict)
        twin = self._match_positions.get(entry.get("id")) if is_item else None
        cost = (0 if self._draft.included else self._empty_size) - section.size
        section.show(position)
        cost += section.size
        was_a_match = twin in matches.shown
        if twin is not None:
            cost -= matches.size
            matches.total -= 1
            if was_a_match:
                matches.hide(twin)
            cost += matches.size
        if cost <= room:
            self._draft.included = True
            self._moved |= set() if twin is None else {twin}
            return cost
        section.hide(position)
        if twin is not None:
            matches.total += 1
            if was_a_match:
                matches.show(twin)
        return 0
