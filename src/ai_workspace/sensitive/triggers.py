"""Finds many literals in one pass."""

from collections.abc import Iterator, Sequence

from ahocorasick_rs import AhoCorasick, Implementation

# They are collected a block at a time, so that a text made of triggers needs little memory.
_BLOCK = 1 << 16


class Triggers:
    def __init__(self, literals: Sequence[str]) -> None:
        self._overlap = max(map(len, literals))
        self._automaton = AhoCorasick(literals, implementation=Implementation.DFA)

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        """The number of each literal that occurs, and where it starts."""
        for offset in range(0, len(text), _BLOCK):
            for number, start, _ in self._in_block(text[offset : offset + _BLOCK + self._overlap]):
                if start < _BLOCK:
                    yield number, offset + start

    def _in_block(self, block: str) -> list[tuple[int, int, int]]:
        try:
            return self._automaton.find_matches_as_indexes(block, overlapping=True)
        except UnicodeEncodeError:  # A lone surrogate, as JSON and damaged files can hold.
            return self._in_block(block.encode(errors="replace").decode())
