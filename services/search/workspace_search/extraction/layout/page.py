"""One page from top to bottom, and column by column."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from .columns import continued
from .grids import with_grids_read
from .gutters import find_gutter, sides
from .lines import as_one, lines_of, phrases_of
from .model import Block, Box, Column, Line, Paragraph, Phrase, Rules, Table, place_of
from .paragraphs import Sheet, paragraphs_of
from .tables import find_tables, read_table

_MOST_DIVISIONS = 12


def read_layout(
    pieces: list[Phrase], rules: Rules, page: Box, pictures: Iterable[Box] = (), before: Sequence[Block] = ()
) -> list[Block]:
    """`pieces` may be cut anywhere, but none may run across a wide gap or a rule. `before` is the previous page."""
    pictures = sorted(pictures, key=lambda picture: picture.top)
    if not pieces:
        return [*pictures]
    phrases = phrases_of(pieces, rules.vertical)
    margin = min(phrase.left for phrase in phrases) - page.left
    sheet = Sheet(_text_size(phrases), page.right - margin)
    if rules.vertical:
        phrases = with_grids_read(phrases, rules)
    tables = [block.columns for block in before if isinstance(block, Table) and len(block.columns) > 2]
    earlier = max(reversed(tables), key=len, default=())
    blocks: list[Block] = []
    for column in _columns(lines_of(phrases, rules.vertical), rules, _MOST_DIVISIONS):
        left, right = min(line[0].left for line in column), max(line[-1].right for line in column)
        above = [box for box in pictures if box.top < column[-1][0].baseline and box.left < right and left < box.right]
        pictures = [box for box in pictures if box not in above]
        blocks += _blocks(column, above, rules, sheet, earlier)
    return [*blocks, *pictures]


def _text_size(phrases: list[Phrase]) -> float:
    """The size that half of the letters reach."""
    remaining = sum(len(phrase.text) for phrase in phrases) / 2
    for phrase in sorted(phrases, key=lambda phrase: phrase.size):
        remaining -= len(phrase.text)
        if remaining <= 0:
            break
    return phrase.size


def _columns(lines: list[Line], rules: Rules, divisions: int) -> Iterator[list[Line]]:
    if not lines:
        return
    gutter = find_gutter(lines, rules.horizontal) if divisions else None
    if gutter is None:
        yield lines
        return
    left, right = (
        lines_of((phrase for line in side for phrase in line), rules.vertical)
        for side in sides(lines[gutter.start : gutter.end], gutter.x)
    )
    for part in (lines[: gutter.start], left, right, lines[gutter.end :]):
        yield from _columns(part, rules, divisions - 1)


def _blocks(
    lines: list[Line], pictures: list[Box], rules: Rules, sheet: Sheet, earlier: Sequence[Column]
) -> list[Block]:
    """A picture waits for the end of the table or paragraph that stands beside it."""
    placed: list[Phrase] = []
    for is_place, same in groupby(lines, lambda line: line[0].block is not None):
        group = list(same)
        placed += [line[0] for line in group] if is_place else _with_tables_read(group, rules, earlier)
    for box in pictures:
        after = (index for index, phrase in enumerate(placed) if phrase.baseline > box.top + box.height / 2)
        placed.insert(next(after, len(placed)), place_of(box, box))
    blocks: list[Block] = []
    for is_place, alike in groupby(placed, lambda phrase: phrase.block is not None):
        phrases = list(alike)
        blocks += [p.block for p in phrases if p.block] if is_place else paragraphs_of(phrases, sheet)
    return blocks


def _with_tables_read(lines: list[Line], rules: Rules, earlier: Sequence[Column]) -> Iterator[Phrase]:
    done = 0
    for found in find_tables(lines, rules):
        yield from map(as_one, lines[done : found.start])
        part = lines[found.start : found.stop]
        box = Box(part[0][0].left, part[0][0].baseline, part[0][-1].right, part[-1][0].baseline)
        # A receipt under its own title may line up with the last page by chance.
        may_go_on = found.start == 0 or max(map(len, part)) > 2
        table = read_table(part, rules, continued(part, earlier if may_go_on else ()))
        yield from (place_of(block, box) for block in _trimmed(table))
        done = found.stop
    yield from map(as_one, lines[done:])


def _trimmed(table: Table) -> list[Block]:
    """A title above a table and a note below it are not its rows."""
    filled = [index for index, row in enumerate(table.rows) if any(row[1:])]
    start, stop = (filled[0], filled[-1] + 1) if filled else (0, 0)
    before, after = (Paragraph("\n".join(row[0] for row in rows)) for rows in (table.rows[:start], table.rows[stop:]))
    return [block for block in (before, table._replace(rows=table.rows[start:stop]), after) if block[0]]
