"""HTML, through unstructured's partitioner, after rewriting what it would drop or run together."""

from collections.abc import Sequence

from lxml import etree
from unstructured.documents.elements import Text, Title
from unstructured.partition.html import parser, partition_html

from ..draft import Draft
from ..elements import prose
from ..marks import joined, unread
from .html_markup import KEPT, PLACED, letters, links_to_sheets, parse_markup, plain_text, simplify
from .html_rows import BLOCKS
from .html_scripts import is_written_by_scripts
from .package import Node
from .text import text_of

# As shipped, it drops a paragraph of one character, and takes the sign of "-500,000원" for a bullet.
vars(parser).update(derive_element_type_from_text=lambda text: Text, clean_bullets=lambda text: text)


def read(data: bytes, draft: Draft) -> None:
    # Not by its label, which stays behind when a page is converted.
    write_markup(text_of(data, draft), draft)


def write_markup(markup: str, draft: Draft, sheets: Sequence[str] = ()) -> None:
    """`sheets` are the style sheets that came with the page."""
    root = parse_markup(markup)
    draft.title = draft.title or root.findtext("head/title") or ""
    has_other_sheets = not sheets and links_to_sheets(root)
    if is_written_by_scripts(root):
        draft.add(unread("what this page's scripts write into it"))  # As text, since a shell has no other.
    aside = simplify(root, list(sheets), draft)
    blocks = partition_html(text=_serialise(root), languages=[""])
    # Its parser stops without a word at markup that is nested very deeply.
    if sum(letters(block.text) for block in blocks) < sum(map(letters, root.itertext())):
        blocks = [prose(plain_text(root))]
    for block in blocks:
        text = joined(block.text)
        for index, piece in enumerate(PLACED.split(text)):
            draft.extend(
                aside[int(piece)]
                if index % 2
                else [prose(piece if piece == text else piece.strip(), heading=isinstance(block, Title))]
            )
    if has_other_sheets:
        draft.unread("a style sheet in another file, which may hide or strike through text")


def _serialise(root: Node) -> str:
    for node in root.iter(*(BLOCKS - KEPT)):
        node.tag = "div"
    for line_break in list(root.iter("br")):  # It would become a space, and run a price list into one line.
        if next(line_break.iterancestors(*KEPT), None) is None:
            line_break.tag = "div"
    return f"<html><body>{etree.tostring(root, method='html', encoding='unicode')}</body></html>"
