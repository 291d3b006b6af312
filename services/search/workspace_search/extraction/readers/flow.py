"""Paragraphs and tables in XML, which Word, PowerPoint, OpenDocument and HWPX spell differently but nest alike.

The walk enters every element that it was not told to skip, so text in an unknown wrapper is kept.
"""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from ..draft import Block, one_line, row_text
from .package import Node, local


def cell_text(blocks: Iterable[Block]) -> str:
    """A cell on one line. A table inside it keeps its rows."""
    return " ".join(f"\n{block.text}\n" if block.table else one_line(block.text) for block in blocks).strip()


def labelled(label: str, blocks: Iterable[Block]) -> list[Block]:
    text = "\n".join(block.text for block in blocks).strip()
    return [Block(f"[{label}] {text}")] if text else []


def raised(text: str) -> str:
    """Superscript digits, set apart so that 10² or a footnote's mark does not become part of a number."""
    return f"^{text}" if text[:1].isdigit() else text


class Flow:
    PARAGRAPHS: ClassVar[frozenset[str]] = frozenset({"p"})
    TABLE, ROW, CELLS = "tbl", "tr", frozenset({"tc"})
    SKIPPED: ClassVar[frozenset[str]] = frozenset()
    SYMBOLS: ClassVar[dict[str, str]] = {}

    def blocks(self, nodes: Iterable[Node]) -> Iterator[Block]:
        for node in nodes:
            name = local(node.tag)
            if name in self.PARAGRAPHS:
                yield from self.paragraph(node)
            elif name == self.TABLE:
                yield from self.table(node)
            elif name not in self.SKIPPED:
                yield from self.container(node, name)

    def container(self, node: Node, name: str) -> Iterable[Block]:
        return self.blocks(self.content(node, name))

    def content(self, node: Node, name: str) -> Node:
        if name == "AlternateContent":  # The same thing for new and for old programs: read it once.
            return next(([form] for form in node if any(map(str.strip, form.itertext()))), node[:1])
        return node

    def paragraph(self, node: Node) -> Iterator[Block]:
        """A paragraph, and after it what is anchored in it: text boxes, notes, tables."""
        anchored: list[Block] = []
        text = self.text(node, anchored).strip()
        block = self.styled(node, text)
        if block.text:
            yield block
        yield from anchored

    def styled(self, node: Node, text: str) -> Block:
        return Block(text)

    def text(self, nodes: Iterable[Node], anchored: list[Block]) -> str:
        return "".join([self.inline(node, local(node.tag), anchored) for node in nodes])

    def inline(self, node: Node, name: str, anchored: list[Block]) -> str:
        if name == "t":
            return node.text or ""
        if name in self.SKIPPED:
            return ""
        if name in self.SYMBOLS:
            return self.SYMBOLS[name]
        if name in self.PARAGRAPHS or name == self.TABLE:
            anchored.extend(self.blocks([node]))
            return ""
        return self.text(self.content(node, name), anchored)

    def table(self, node: Node) -> Iterator[Block]:
        rows = [self.row(row) for row in self.find(node, {self.ROW})]
        if text := "\n".join(filter(None, rows)):
            yield Block(text, table=True)

    def row(self, node: Node) -> str:
        cells: list[str] = []
        for cell in self.find(node, self.CELLS):
            cells += [""] * (self.column(cell) - len(cells))
            cells += ["" if self.is_covered(cell) else cell_text(self.blocks(cell))] + [""] * (self.span(cell) - 1)
        return row_text(cells)

    def column(self, cell: Node) -> int:
        """Where a cell starts, in formats that leave out the cells covered by a merge."""
        return 0

    def is_covered(self, cell: Node) -> bool:
        """Whether a merge hides the cell, and any text that it still holds."""
        return False

    def span(self, cell: Node) -> int:
        return 1

    def find(self, parent: Node, names: frozenset[str] | set[str]) -> Iterator[Node]:
        """The nearest descendants with these names, through whatever wraps them."""
        for node in parent:
            name = local(node.tag)
            if name in names:
                yield node
            elif name not in self.SKIPPED:
                yield from self.find(node, names)
