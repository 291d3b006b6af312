"""Lays out recognised words by where they stand, so that a scanned table keeps its rows and its empty cells."""

from functools import reduce
from itertools import pairwise
from statistics import median

from ..layout import Block, Box, Phrase, Rules, read_layout
from ..tesseract import Word

_WIDEST_SPACE = 1.1  # Ems. A word's box is only its ink, so spaces seem wider than they are.
_HALF_HEIGHT = 0.35  # Ems from the middle of a line to its baseline.


def blocks_of(lines: list[list[Word]], page: Box) -> list[Block]:
    # What is left of a vertical rule is read as a bar.
    lines = [kept for line in lines if (kept := [word for word in line if word.text.strip("|")])]
    if not lines:
        return []
    heights = [1.15 * median(sorted(word.box.height for word in line)[len(line) // 3 :]) for line in lines]
    usual = median(heights)
    pieces: list[Phrase] = []
    for line, height in zip(lines, heights, strict=True):
        size = max(usual if 0.6 < height / usual < 1.5 else height, 1)
        baseline = median((word.box.top + word.box.bottom) / 2 for word in line) + _HALF_HEIGHT * size
        for run in _runs(line, size):
            box = reduce(Box.union, (word.box for word in run))
            text = "".join(f"{word.text} " if word.spaced else word.text for word in run).strip()
            pieces.append(Phrase(text, box.left, box.right, baseline, size, len(pieces)))
    return read_layout(pieces, Rules(), page)


def _runs(line: list[Word], size: float) -> list[list[Word]]:
    runs = [line[:1]]
    for before, word in pairwise(line):
        if before.spaced and word.box.left - before.box.right > _WIDEST_SPACE * size:
            runs.append([])
        runs[-1].append(word)
    return runs
