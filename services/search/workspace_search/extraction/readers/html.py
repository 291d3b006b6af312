"""HTML, through unstructured's partitioner, after rewriting what it would drop or run together."""

from lxml import etree
from unstructured.documents.elements import Element, Text, Title
from unstructured.partition.html import parser, partition_html

from ai_workspace.common.decoding import decode

from ..draft import Draft
from ..elements import prose
from .html_markup import BLOCKS, KEPT, letters, parse_markup, plain_text, simplify
from .package import Node

# As shipped, it drops a paragraph of one character, and takes the sign of "-500,000원" for a bullet.
vars(parser).update(derive_element_type_from_text=lambda text: Text, clean_bullets=lambda text: text)


def read(data: bytes, draft: Draft) -> None:
    # Not by its label, which stays behind when a page is converted.
    title, blocks = read_markup(decode(data))
    draft.title = draft.title or title
    draft.extend(blocks)


def read_markup(markup: str) -> tuple[str, list[Element]]:
    """A page's title and its text."""
    root = parse_markup(markup)
    title = root.findtext("head/title") or ""
    simplify(root)
    elements = partition_html(text=_serialise(root), languages=[""])
    blocks: list[Element] = [prose(element.text, heading=isinstance(element, Title)) for element in elements]
    # Its parser stops without a word at markup that is nested very deeply, or at a very long table.
    if sum(letters(block.text) for block in blocks) < sum(map(letters, root.itertext())):
        return title, [prose(plain_text(root))]
    return title, blocks


def _serialise(root: Node) -> str:
    for node in root.iter(*(BLOCKS - KEPT)):
        node.tag = "div"
    for line_break in list(root.iter("br")):  # It would become a space, and run a price list into one line.
        if next(line_break.iterancestors(*KEPT), None) is None:
            line_break.tag = "div"
    return f"<html><body>{etree.tostring(root, method='html', encoding='unicode')}</body></html>"
