"""A page's visible letters, fields and pictures as blocks in reading order."""

import re

import numpy as np

from ... import marks
from ...layout import Block, Box, Paragraph, Phrase, Rule, read_layout
from ...layout.rules import crosses
from .annotations import Annotations, placed
from .font_maps import UNKNOWN
from .geometry import turned_box
from .letters import OBLIQUE, Letters
from .pieces import pieces_of
from .shapes import Shapes
from .visibility import BLACKED_OUT

_UNKNOWN_RUN = re.compile(f"{chr(UNKNOWN)}(?: ?{chr(UNKNOWN)}){{2,}}")
_BLACKED_OUT_RUN = re.compile(f"{chr(BLACKED_OUT)}(?: ?{chr(BLACKED_OUT)})*")
_CELL_REACH = 4  # Ems from turned text to the rules of its cell.


def main_direction(letters: Letters, otherwise: int) -> int:
    counts = np.bincount(letters.directions, minlength=OBLIQUE + 1)[:OBLIQUE]
    return int(counts.argmax()) if counts.any() else otherwise


def arrange(
    letters: Letters,
    main: int,
    shapes: Shapes,
    annotations: Annotations,
    pictures: list[Box],
    paper: Box,
    before: list[Block],
) -> list[Block]:
    """`main` is the direction in which most of the text runs. Pictures come back turned as it is."""
    rules = shapes.rules(main)
    by_direction = {}
    for direction in {main, *np.unique(letters.directions).tolist()} - {OBLIQUE}:
        own = letters.directions == direction
        strikes = [turned_box(box, direction) for box in annotations.strikes]
        own_rules = rules if direction == main else shapes.rules(direction)
        found = pieces_of(letters if own.all() else letters.take(own), direction, own_rules, strikes)
        by_direction[direction] = _with_gaps_marked(found)
    pieces, asides = by_direction.pop(main), list[Block]()
    pieces += [placed(entry._replace(box=turned_box(entry.box, main)), pieces) for entry in annotations.entries]
    for direction, others in sorted(by_direction.items()):
        in_cells = {piece: cell for piece in others if (cell := _in_cell(piece, main - direction, rules.vertical))}
        pieces += in_cells.values()
        loose = [piece for piece in others if piece not in in_cells]
        asides += read_layout(loose, shapes.rules(direction), turned_box(paper, direction))
    if (oblique := letters.directions == OBLIQUE).any():
        asides.append(Paragraph(letters.take(oblique).text()))
    upright_pictures = [turned_box(box, main) for box in pictures]
    return read_layout(pieces, rules, turned_box(paper, main), upright_pictures, before) + asides


def runs_another_way(letters: Letters) -> bool:
    """Whether much of the text is written from right to left, or from top to bottom."""
    codes, boxes = letters.codes, letters.boxes
    right_to_left = ((codes >= 0x590) & (codes < 0x900)) | ((codes >= 0xFB1D) & (codes < 0xFE00))
    right_to_left |= (codes >= 0xFE70) & (codes < 0xFF00)
    steps = abs(np.diff(boxes[:, :2], axis=0))
    upright = (np.diff(letters.owners) == 0) & (letters.directions[1:] == 0)
    downwards = upright & (steps[:, 1] > 0.7 * letters.sizes[1:]) & (steps[:, 0] < 0.3 * letters.sizes[1:])
    return bool(right_to_left.sum() + downwards.sum() > 0.3 * len(codes))


def _with_gaps_marked(pieces: list[Phrase]) -> list[Phrase]:
    for piece in pieces:
        if not piece.text.isascii():
            text = _UNKNOWN_RUN.sub(marks.unread("unknown font"), piece.text)
            piece.text = _BLACKED_OUT_RUN.sub("[blacked out]", text)
    return pieces


def _in_cell(piece: Phrase, quarters: int, vertical: list[Rule]) -> Phrase | None:
    """A heading that is turned on its side in a narrow column, as if it were upright there."""
    box = turned_box(Box(piece.left, piece.baseline - 0.7 * piece.size, piece.right, piece.baseline), quarters)
    y, reach = (box.top + box.bottom) / 2, _CELL_REACH * piece.size
    if crosses(vertical, box.left - reach, box.left, y) and crosses(vertical, box.right, box.right + reach, y):
        return Phrase(piece.text, box.left, box.right, y, piece.size, spaced=True)
    return None
