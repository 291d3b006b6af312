"""What changed between two texts, line by line."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from ai_workspace.api.errors import TooLarge
from ai_workspace.api.library import Change
from workspace_search.reading.document import Document

# A line, or of a long one a sentence, so that a changed word does not bring a whole page with it.
_PIECE = re.compile(r"(?m)^[^\n]{1,300}$|[^\n]{1,600}?(?:[.?!](?= )|[。？！]|$)|[^\n]{1,600}(?= )|[^\n]{1,600}")
_PAGE_MARK = re.compile(r"\[page \d+\]")
# Comparing takes time in proportion to the product of the two counts of lines.
_MOST_PAIRS = 10**11
_CONTEXT_CHARACTERS = 120

# Its offset and its text.
_Piece = tuple[int, str]


def differences(old: Document, new: Document) -> str:
    lines, last_header = [], ""
    for change in changes_between(old, new):
        lines.append(" ".join(filter(None, ["@@", change.location, f"(offset {change.offset})"])))
        if context := change.before or (change.header != last_header and change.header):
            lines.append(f"  {context}")
        last_header = change.header
        lines += (f"- {line}" for line in change.removed)
        lines += (f"+ {line}" for line in change.added)
    return "\n".join(lines)


def changes_between(old: Document, new: Document) -> Iterator[Change]:
    before, after = _pieces(old.text), _pieces(new.text)
    if len(before) * len(after) > _MOST_PAIRS:
        raise TooLarge("These files have too many lines to compare. Use find or query_local_table on each.")
    for removed, added in _changes([text for _, text in before], [text for _, text in after]):
        offset = after[added.start][0] if added.start < len(after) else len(new.text)
        header = new.header_at(offset)
        yield Change(
            offset=offset,
            location=new.location_at(offset),
            header=header,
            before=after[added.start - 1][1][:_CONTEXT_CHARACTERS] if added.start and not header else "",
            removed=[before[at][1] for at in removed],
            added=[after[at][1] for at in added],
        )


def _pieces(text: str) -> list[_Piece]:
    """Spacing and page breaks are no changes."""
    pieces = ((found.start(), " ".join(found[0].split())) for found in _PIECE.finditer(text))
    return [piece for piece in pieces if piece[1] and not _PAGE_MARK.fullmatch(piece[1])]


def _changes(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[range, range]]:
    numbers: dict[str, int] = {}
    old, new = ([numbers.setdefault(text, len(numbers)) for text in side] for side in (before, after))
    old_at = new_at = 0
    for same in Levenshtein.editops(old, new, score_hint=64).as_matching_blocks():
        if (same.a, same.b) != (old_at, new_at):
            yield range(old_at, same.a), range(new_at, same.b)
        old_at, new_at = same.a + same.size, same.b + same.size
