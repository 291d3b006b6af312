"""Writes what the layout of a page or a scan has found."""

from ..draft import Draft
from ..elements import Merge, table
from ..layout import Block, Paragraph, Table


def write_block(block: Block, draft: Draft) -> None:
    if isinstance(block, Paragraph):
        draft.add(block.text, heading=block.heading)
    elif isinstance(block, Table):
        merged = [Merge(span.top + 1, span.left, span.bottom + 1, span.right) for span in block.spans]
        draft.extend([table(block.rows, merged)])
