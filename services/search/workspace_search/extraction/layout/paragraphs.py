"""Lines of running text as paragraphs. A line stays a line, unless its end breaks a word."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from .model import Paragraph, Phrase
from .wrapping import mended

_HEADING_SIZE = 1.2  # Times the size of the page's text.
_WIDE_EMS = 20
_SENTENCE_END = re.compile(r"(?:[다요까.。?!]|[함음됨임])\W*$")


class Sheet(NamedTuple):
    """What a paragraph needs to know of its page."""

    text_size: float
    right_margin: float


def paragraphs_of(lines: list[Phrase], sheet: Sheet) -> Iterator[Paragraph]:
    for paragraph in _split(lines):
        large = len(paragraph) <= 3 and paragraph[0].size > _HEADING_SIZE * sheet.text_size
        yield Paragraph(_text(paragraph, sheet), heading=large and not paragraph[0].is_value)


def _split(lines: list[Phrase]) -> Iterator[list[Phrase]]:
    steps = [(lower.baseline - upper.baseline) / min(upper.size, lower.size) for upper, lower in pairwise(lines)]
    usual = min(sorted(steps)[len(steps) // 3], 2.2) if steps else 0
    start = 0
    for index, step in enumerate(steps, 1):
        resized = not 0.85 < lines[index].size / lines[index - 1].size < 1.18
        if resized or step > max(1.3 * usual, 1.5):
            yield lines[start:index]
            start = index
    if lines:
        yield lines[start:]


def _text(lines: list[Phrase], sheet: Sheet) -> str:
    edge = _wrapping_edge(lines, sheet)
    parts = [
        mended(upper, lower, full=upper.right + 1.3 * upper.size > edge) or f"{upper.text}\n"
        for upper, lower in pairwise(lines)
    ]
    return "".join([*parts, lines[-1].text])


def _wrapping_edge(lines: list[Phrase], sheet: Sheet) -> float:
    """Where the lines had to end. The longest line of a list shows no such edge."""
    longest = max(lines, key=lambda line: line.right)
    if longest.right + 2 * longest.size > sheet.right_margin and longest.width > _WIDE_EMS * longest.size:
        return longest.right
    reaching = sum(line.right + 1.3 * line.size > longest.right for line in lines[:-1])
    if reaching < 2:
        return float("inf")
    ends = [bool(_SENTENCE_END.search(line.text[-6:])) for line in lines]
    is_prose = ends[-1] or (longest.width > _WIDE_EMS * longest.size and len(lines) > 3)
    return longest.right if is_prose and reaching >= ends.count(False) / 2 else float("inf")
