"""Fills a reply up to its byte budget, most useful entries first, and counts the rest. No I/O."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_json

from ai_workspace.api.recall import Briefing

# The most that an entry can save by being shown: its list's line in `omitted`.
_MOST_SAVED = 32
# What an item's or a change's entry takes beside its text, at the least.
_BARE_ITEM = len('{"at":"2026-01-01T00:00:00+00:00","by":"","kind":"","text":""}')


def size_of(value: object) -> int:
    """As it is sent."""
    return len(to_json(value, exclude_none=True, by_alias=True))


@dataclass
class Section:
    """One list of a result. Each entry has a turn, and the entries of all sections are tried in the order of theirs."""

    name: str
    entries: Sequence[Any]
    turns: Sequence[float] = ()
    # When there are more than were loaded.
    total: int = 0
    # Its one entry is a dictionary whose fields go into the result itself.
    inline: bool = False
    oldest_first: bool = False
    # With this, the entries have a `text`. Few of them will fit, so each is made ready only once it may.
    show: Callable[[Any], Any] | None = None
    # By position.
    shown: dict[int, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.total = max(self.total, len(self.entries))

    def frame(self, shown: int) -> int:
        """The bytes that it takes beside its entries: its name and brackets, and its line in `omitted`."""
        counted = len(f'"{self.name}":{self.total - shown},') if self.total > shown else 0
        if not shown:
            return counted
        return counted - len("{}") if self.inline else counted + len(f'"{self.name}":[]')


@dataclass
class Draft:
    """`head` is the part of the result that is always shown."""

    head: Briefing
    sections: list[Section]


def fit(drafts: Sequence[Draft], room: int) -> list[Briefing]:
    """`room` is what the budget leaves for the results. The first draft's head always fits the smallest budget."""
    turns = sorted(
        (turn, rank, order, position)
        for rank, draft in enumerate(drafts)
        for order, section in enumerate(draft.sections)
        for position, turn in enumerate(section.turns)
    )
    pages = [_Page(draft) for draft in drafts]
    room -= pages[0].include() - len(",")
    for _, rank, order, position in turns:
        room -= pages[rank].add(drafts[rank].sections[order], position, room)
    return [page.finished() for page in pages if page.included]


class _Page:
    """A draft being filled."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._left_out = sum(section.total for section in draft.sections)
        frames = sum(section.frame(0) for section in draft.sections)
        # The last line of `omitted` has no comma after it.
        self._unpaid = size_of(draft.head) + len(",") + frames - bool(self._left_out)
        self.included = False

    def include(self) -> int:
        """Returns the bytes of the result with no entries, the first time."""
        cost, self._unpaid, self.included = self._unpaid, 0, True
        return cost

    def add(self, section: Section, position: int, room: int) -> int:
        """Shows the entry if it fits, and returns the bytes that this took."""
        entry = section.entries[position]
        if section.show:
            if _BARE_ITEM + len(entry.text) > room + _MOST_SAVED:
                return 0
            entry = section.show(entry)
        size = size_of(entry) + len(",")
        shown, is_the_last = len(section.shown), self._left_out == 1
        cost = size + section.frame(shown + 1) - section.frame(shown) + is_the_last
        if cost + self._unpaid > room:
            return 0
        section.shown[position] = entry
        self._left_out -= 1
        return cost + self.include()

    def finished(self) -> Briefing:
        fields: dict[str, Any] = {"omitted": {}}
        for section in self._draft.sections:
            if section.shown:
                entries = [section.shown[each] for each in sorted(section.shown, reverse=section.oldest_first)]
                fields |= entries[0] if section.inline else {section.name: entries}
            if left_out := section.total - len(section.shown):
                fields["omitted"][section.name] = left_out
        return self._draft.head.model_copy(update=fields)
