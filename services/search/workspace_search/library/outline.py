"""Divides a text into its pages, sheets and slides, and into parts that are short enough for a browser."""

import re

from ai_workspace.api.library import Section
from ai_workspace.common.formats import claimed_format
from workspace_search.extraction.draft import END_OF
from workspace_search.reading.document import Document

_PART_CHARACTERS = 20_000
_PAGE = re.compile(r"page (\d{1,6})")


def sections_of(document: Document) -> list[Section]:
    """At least one. A passage that starts a place starts with its mark, as one under a heading does not."""
    text, kind = document.text, claimed_format(document.file.filename)
    sections: list[Section] = []
    for start, location in document.places:
        is_new = bool(location) and text.startswith(f"[{location}]", start)
        if is_new or (sections and text.startswith(f"[{END_OF}{sections[-1].location.partition(',')[0]}]", start)):
            page = _PAGE.fullmatch(location) if is_new and kind in ("pdf", "image") else None
            sections.append(Section(location=location, offset=start, page=int(page[1]) if page else None))
    if not sections or sections[0].offset:
        is_one_picture = kind in ("pdf", "image") and not any(section.page for section in sections)
        sections.insert(0, Section(location="", offset=0, page=1 if is_one_picture else None))
    return sections


def part_starts(document: Document, sections: list[Section]) -> list[int]:
    """A part ends between passages, and so between rows. A page stays whole beside its picture if it can."""
    section_starts = {section.offset for section in sections}
    room = _PART_CHARACTERS * (2 if any(section.page for section in sections) else 1)
    starts = [0]
    for start, _ in document.places:
        if start - starts[-1] >= (_PART_CHARACTERS if start in section_starts else room):
            starts.append(start)
    return starts
