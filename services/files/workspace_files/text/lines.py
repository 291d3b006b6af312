"""Compares two texts line by line, in bounded time."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from rapidfuzz.distance import Indel

LINE_END = re.compile(r"\r\n|\r|\n")

# What differs, and where in the old lines and in the new.
Step = tuple[str, int, int, int, int]

_CONTEXT = 3
# Comparing takes a bit for each pair of lines. Past this many, all between two changes counts as changed.
_MAX_COMPARED = 20_000


def lines_of(text: str) -> list[str]:
    """Not `splitlines`, which would also split at a form feed and at the separators of Unicode."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def compare(old: Sequence[str], new: Sequence[str]) -> list[Step]:
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - head) if old[-1 - at] != new[-1 - at]), shorter - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    middle: Sequence[Step] = [("replace", 0, old_end - head, 0, new_end - head)]
    if max(old_end, new_end) - head <= _MAX_COMPARED:
        middle = list(_steps(old[head:old_end], new[head:new_end]))
    shifted = [(tag, a + head, b + head, c + head, d + head) for tag, a, b, c, d in middle]
    return [("equal", 0, head, 0, head), *shifted, ("equal", old_end, len(old), new_end, len(new))]


def _steps(old: Sequence[str], new: Sequence[str]) -> Iterator[Step]:
    # Given the lines themselves, rapidfuzz would take equal hashes for equal lines.
    numbers = {line: number for number, line in enumerate({*old, *new})}
    old_at = new_at = 0
    for same in Indel.editops([numbers[line] for line in old], [numbers[line] for line in new]).as_matching_blocks():
        if (old_at, new_at) != (same.a, same.b):
            yield "replace", old_at, same.a, new_at, same.b
        old_at, new_at = same.a + same.size, same.b + same.size
        if same.size:
            yield "equal", same.a, old_at, same.b, new_at


class _Compared(SequenceMatcher[str]):
    def __init__(self, steps: list[Step]) -> None:
        super().__init__()
        self.opcodes = steps


def hunks(old_text: str, new_text: str) -> Iterator[str]:
    """The body of a unified diff."""
    if old_text == new_text:
        return
    old, new = lines_of(old_text), lines_of(new_text)
    for group in _Compared(compare(old, new)).get_grouped_opcodes(_CONTEXT):
        first, last = group[0], group[-1]
        yield f"@@ -{_range(first[1], last[2])} +{_range(first[3], last[4])} @@\n"
        for tag, old_start, old_end, new_start, new_end in group:
            yield from _marked(" " if tag == "equal" else "-", old[old_start:old_end])
            if tag != "equal":
                yield from _marked("+", new[new_start:new_end])


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _marked(sign: str, lines: Sequence[str]) -> Iterator[str]:
    for line in lines:
        ending = "" if line.endswith("\n") else "\n" if line.endswith("\r") else "\n\\ No newline at end of file\n"
        yield sign + line + ending
