"""Markdown, kept as written. Its headings locate the passages."""

import re
from collections.abc import Iterator

from ..draft import Draft, clean
from .text import text_of

_FENCE_OR_HEADING = re.compile(
    r"^ {0,3}(?:(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}).*|#{1,6}[ \t]+(?P<name>\S.*)|(?P<underlined>\w.*)\n={3,} *)$",
    re.MULTILINE,
)
_FRONT_MATTER = re.compile(r"---\n(.{0,4000}?)\n---\n", re.DOTALL)


def read(data: bytes, draft: Draft) -> None:
    text = clean(text_of(data, draft))
    front = _FRONT_MATTER.match(text)
    headings = dict(_headings(text, front.end() if front else 0))
    named = re.search(r"^title: *(.+)$", front[1], re.MULTILINE) if front else None
    draft.title = named[1].strip("\"' ") if named else next(iter(headings.values()), "")
    draft.add_verbatim(text, headings)


def _headings(text: str, start: int) -> Iterator[tuple[int, str]]:
    open_fence = ""
    for line in _FENCE_OR_HEADING.finditer(text, start):
        if fence := line["fence"]:
            if not open_fence:
                open_fence = fence
            elif fence.startswith(open_fence):
                open_fence = ""
        elif not open_fence:
            yield line.start(), (line["name"] or line["underlined"]).rstrip("# ")
