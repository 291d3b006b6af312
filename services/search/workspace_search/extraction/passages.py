"""Cuts text into passages with unstructured's chunker, keeping each one's offsets and location."""

import re
from collections.abc import Iterator
from itertools import pairwise

from unstructured.chunking.title import iter_chunks_by_title
from unstructured.documents.elements import Element, Text, Title

from .draft import HEADING, PLACE
from .model import Passage

PASSAGE_CHARACTERS = 2000
_SHORT_SECTION = 400  # A section shorter than this shares a passage with the next.
_LOCATION_CHARACTERS = 120
_FLAG = re.compile(f"([{PLACE}{HEADING}])\n?")
# Best first. The chunker's own splitter would cut a word, or a number at its separator, and loses the offsets.
_BREAKS = [
    re.compile(f"(?s:.*){pattern}")
    for pattern in (r"\n\n", r"\n", r"(?:[.?!]\s|[。？！])", r"(?:(?<!\d)\s|\s(?!\d))", r"\s")
]
# In a run with no spaces: after punctuation that is not part of a number, or else between ideographs or syllables.
_BETWEEN_WORDS = re.compile(r"(?s:.*)(?:[^\w\s](?=\D)|[;|]|,(?=\d{0,2}\D|\d{4}))|(?s:.*)[\u3040-\u9fff가-힣]")


def cut(flagged: str) -> tuple[str, list[Passage]]:
    """Take the flags out of a draft's text, and return it with passages that cover it from end to end."""
    first, *rest = _FLAG.split(flagged)
    text = "".join([first, *rest[1::2]])
    starts: dict[int, str] = {}
    elements: list[Element] = list(_elements(first, 0, heading=False))
    place, headings, offset = "", dict[int, str](), len(first)
    for flag, section in zip(rest[::2], rest[1::2], strict=True):
        line = section.partition("\n")[0]
        if flag == PLACE:
            starts.update(_chunk(elements, place, headings))
            elements, place, headings = [], line[1:-1], {}
        else:
            headings[offset] = line.strip("# \t")
        elements += _elements(section, offset, heading=flag == HEADING)
        offset += len(section)
    starts.update(_chunk(elements, place, headings))
    bounds = [0, *list(starts)[1:], len(text)]
    return text, [
        Passage(start, end, location[:_LOCATION_CHARACTERS])
        for (start, end), location in zip(pairwise(bounds), starts.values(), strict=True)
    ]


def _elements(section: str, offset: int, *, heading: bool) -> Iterator[Element]:
    """Elements that each fit a passage. An element's id is its offset."""
    start = 0
    while start < len(section):
        end = _break(section, start)
        kind = Title if heading and start == 0 else Text
        # The chunker measures text with its spacing collapsed; a passage is measured with it.
        yield kind(re.sub(r"\s", "_", section[start:end]), element_id=str(offset + start))
        start = end


def _break(text: str, start: int) -> int:
    limit = start + PASSAGE_CHARACTERS
    if limit >= len(text):
        return len(text)
    for pattern in _BREAKS:
        if found := pattern.match(text, start + PASSAGE_CHARACTERS // 2, limit):
            return found.end()
    found = _BREAKS[-1].match(text, start, limit) or _BETWEEN_WORDS.match(text, start + 1, limit)
    return found.end() if found else limit


def _chunk(elements: list[Element], place: str, headings: dict[int, str]) -> Iterator[tuple[int, str]]:
    heading = ""
    for chunk in iter_chunks_by_title(
        elements, max_characters=PASSAGE_CHARACTERS, combine_text_under_n_chars=_SHORT_SECTION
    ):
        offsets = [int(element.id) for element in chunk.metadata.orig_elements or ()]
        found = [headings[offset] for offset in offsets if offset in headings]
        yield offsets[0], place or headings.get(offsets[0]) or heading or next(iter(found), "")
        heading = found[-1] if found else heading
