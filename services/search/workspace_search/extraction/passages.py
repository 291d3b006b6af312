"""Cuts text into passages with unstructured's chunker, keeping each one's offsets and location."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from unstructured.chunking.title import iter_chunks_by_title
from unstructured.documents.elements import Element, ElementMetadata, NarrativeText, Table, Title

from . import headers
from .draft import BODY, END_OF, HEADING, PLACE, TABLE
from .model import Passage, TableSpan

PASSAGE_CHARACTERS = 2000
_SHORT_SECTION = 400  # A section shorter than this shares a passage with the next.
_LOCATION_CHARACTERS = 120
_HEADER_CHARACTERS = 800
_RUN_CHARACTERS = 450
_FLAG = re.compile(f"([{PLACE}{HEADING}{TABLE}{BODY}])\n?")
# Best first. The chunker's own splitter would cut a word, or a number at its separator, and loses the offsets.
_BREAKS = [
    re.compile(f"(?s:.*){pattern}")
    for pattern in (r"\n\n", r"\n", r"(?:[.?!]\s|[。？！])", r"(?:(?<!\d)\s|\s(?!\d))", r"\s")
]
# In a run with no spaces: after punctuation that is not part of a number, or else between ideographs or syllables.
_BETWEEN_WORDS = re.compile(r"(?s:.*)(?:[^\w\s](?=\D)|[;|]|,(?=\d{0,2}\D|\d{4}))|(?s:.*)[\u3040-\u9fff가-힣]")


def cut(flagged: str) -> tuple[str, list[Passage], list[TableSpan]]:
    """Take the flags out of a draft's text, and return it with passages that cover it from end to end."""
    first, *rest = _FLAG.split(flagged)
    text = "".join([first, *rest[1::2]])
    starts: list[_Start] = []
    spans: list[TableSpan] = []
    place, offset = _Place(""), 0
    outer_places: dict[str, str] = {}
    for flag, section in zip([BODY, *rest[::2]], [first, *rest[1::2]], strict=True):
        if flag == PLACE:
            starts += place.chunks()
            name = section.partition("\n")[0][1:-1]
            outer_places[f"{END_OF}{name}"] = place.name
            place = _Place(outer_places.get(name, name))
        if flag == TABLE:
            spans += place.add_table(section, offset)
        else:
            place.add_text(section, offset, heading=flag == HEADING)
        offset += len(section)
    starts += place.chunks()
    bounds = [0, *(start.offset for start in starts[1:]), len(text)]
    passages = [
        Passage(start, end, each.location[:_LOCATION_CHARACTERS], each.header)
        for (start, end), each in zip(pairwise(bounds), starts, strict=True)
    ]
    return text, passages, spans


class _Start(NamedTuple):
    offset: int
    location: str
    header: str = ""


class _Place:
    """The elements of one page, sheet or slide. An element's id is its offset."""

    def __init__(self, name: str) -> None:
        self.name = name
        page = re.search(r"\b(?:page|slide) (\d{1,9})$", name)
        self._metadata = ElementMetadata(page_name=name, page_number=int(page[1]) if page else None)
        self._elements: list[Element] = []
        self._headings: dict[int, str] = {}
        self._long_tables: dict[int, _LongTable] = {}

    def add_text(self, section: str, offset: int, *, heading: bool = False) -> None:
        if heading:
            self._headings[offset] = section.partition("\n")[0].strip("# \t")
        for start, end in _pieces(section, PASSAGE_CHARACTERS):
            kind = Title if heading and start == 0 else NarrativeText
            self._elements.append(kind(section[start:end], str(offset + start), metadata=self._metadata))

    def add_table(self, section: str, offset: int) -> Iterator[TableSpan]:
        lines = section.rstrip("\n").split("\n")
        at = list(accumulate((len(line) + 1 for line in lines), initial=0))
        parts = list(headers.parts(lines)) or [headers.Part(0, 0, len(lines))]
        self.add_text(section[: at[parts[0].start]], offset)
        for part in parts:
            start, body, end = (min(at[line], len(section)) for line in part)
            header = section[start:body].rstrip()
            if header:
                yield TableSpan(offset + body, offset + end, header[:PASSAGE_CHARACTERS])
            if end - start <= PASSAGE_CHARACTERS:
                self._elements.append(Table(section[start:end], str(offset + start), metadata=self._metadata))
            else:
                self._add_long_table(section[start:end], offset + start, header)

    def _add_long_table(self, text: str, offset: int, header: str) -> None:
        header = header if len(header) <= _HEADER_CHARACTERS else ""
        # The chunker is slow for each row and cell, so it is given short runs of rows, each as one cell.
        room = PASSAGE_CHARACTERS - len(header) - 2
        runs = [(0, len(header))] if header else []
        runs += (run for run in _runs(text, len(header), room) if text[run[0] : run[1]].strip())
        rows = [f"<tr><td>{escape(text[start:end], quote=False)}</td></tr>" for start, end in runs]
        head = f"<thead>{rows.pop(0)}</thead>" if header else ""
        metadata = ElementMetadata(page_name=self.name, text_as_html=f"<table>{head}{''.join(rows)}</table>")
        self._long_tables[offset] = _LongTable(header, [offset + start for start, _ in runs])
        self._elements.append(Table(text, str(offset), metadata=metadata))

    def chunks(self) -> list[_Start]:
        starts: list[_Start] = []
        heading = ""
        # A long table goes alone, since each of its chunks would otherwise carry a copy of it.
        for is_long, group in groupby(self._elements, lambda element: int(element.id) in self._long_tables):
            if is_long:
                for element in group:
                    found = self._table_chunks(element, self.name or heading)
                    # A title, or the name of the sheet, stays with the first rows.
                    if starts and found and found[0].offset - starts[-1].offset < _SHORT_SECTION:
                        del found[0]
                    starts += found
                continue
            for chunk in _chunk(group, include_orig_elements=True):
                offsets = [int(element.id) for element in chunk.metadata.orig_elements or ()]
                inside = [self._headings[offset] for offset in offsets if offset in self._headings]
                nearest = self._headings.get(offsets[0]) or heading or next(iter(inside), "")
                if not starts or offsets[0] > starts[-1].offset:
                    starts.append(_Start(offsets[0], chunk.metadata.page_name or nearest))
                heading = inside[-1] if inside else heading
        return starts

    def _table_chunks(self, element: Element, location: str) -> list[_Start]:
        long_table, row, starts = self._long_tables[int(element.id)], 0, []
        for chunk in _chunk([element], include_orig_elements=False):
            repeated = chunk.metadata.num_carried_over_header_rows or 0
            if row < len(long_table.offsets):
                starts.append(_Start(long_table.offsets[row], location, long_table.header if repeated else ""))
            row += (chunk.metadata.text_as_html or "").count("<tr") - repeated
        return starts


class _LongTable(NamedTuple):
    header: str
    offsets: list[int]


def _chunk(elements: Iterable[Element], *, include_orig_elements: bool) -> Iterator[Element]:
    return iter_chunks_by_title(
        elements,
        max_characters=PASSAGE_CHARACTERS,
        combine_text_under_n_chars=_SHORT_SECTION,
        include_orig_elements=include_orig_elements,
        isolate_table=False,
        repeat_table_headers=True,
    )


def _runs(text: str, start: int, room: int) -> Iterator[tuple[int, int]]:
    """Whole lines, except for one that is longer than `room`."""
    while start < len(text):
        end = text.rfind("\n", start + 1, start + _RUN_CHARACTERS) + 1 or text.find("\n", start + 1) + 1 or len(text)
        yield from ((start + left, start + right) for left, right in _pieces(text[start:end], room))
        start = end


def _pieces(text: str, size: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = _break(text, start, size)
        yield start, end
        start = end


def _break(text: str, start: int, size: int) -> int:
    limit = start + size
    if limit >= len(text):
        return len(text)
    for pattern in _BREAKS:
        if found := pattern.match(text, start + size // 2, limit):
            return found.end()
    found = _BREAKS[-1].match(text, start, limit) or _BETWEEN_WORDS.match(text, start + 1, limit)
    return found.end() if found else limit
