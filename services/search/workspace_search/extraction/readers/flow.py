"""Paragraphs and tables in XML, which Word, PowerPoint, OpenDocument and HWPX spell differently but nest alike.

The walk enters every element that it was not told to skip, so text in an unknown wrapper is kept.
"""

from collections.abc import Iterable, Iterator
from typing import ClassVar, NamedTuple

from unstructured.documents.elements import Element, Table

from ..draft import one_line
from ..elements import Enclosed, Merge, prose, table
from ..marks import joined
from .package import Node, local


def cell_text(blocks: Iterable[Element]) -> str:
    """A cell on one line. A table inside it keeps its rows."""
    texts = (f"\n{block.text}\n" if isinstance(block, Table) else one_line(block.text) for block in blocks)
    return " ".join(filter(None, texts)).strip()


def labelled(label: str, blocks: Iterable[Element]) -> list[Element]:
    blocks = list(blocks)
    text = "\n".join(block.text for block in blocks if not isinstance(block, Enclosed)).strip()
    return [*([prose(f"[{label}] {text}")] if text else []), *enclosed_in(blocks)]


def is_frame(rows: list[list[str]], contents: list[Element]) -> bool:
    """Whether a table only lays out other tables, each in a row of its own."""
    return any(isinstance(block, Table) for block in contents) and all(sum(map(bool, row)) < 2 for row in rows)


def enclosed_in(blocks: Iterable[Element]) -> list[Element]:
    return [block for block in blocks if isinstance(block, Enclosed)]


def distinct(blocks: Iterable[Element]) -> list[Element]:
    """Each section repeats its header and footer."""
    return list({block.text or id(block): block for block in blocks}.values())


class Position(NamedTuple):
    """Of a cell in its table, counted from 0."""

    row: int
    column: int
    is_in_last_row: bool
    is_last_in_row: bool


class Flow:
    PARAGRAPHS: ClassVar[frozenset[str]] = frozenset({"p"})
    TABLE, ROW, CELLS = "tbl", "tr", frozenset({"tc"})
    SKIPPED: ClassVar[frozenset[str]] = frozenset()
    SYMBOLS: ClassVar[dict[str, str]] = {}
    ENCLOSING: ClassVar[frozenset[str]] = frozenset()

    def blocks(self, nodes: Iterable[Node]) -> Iterator[Element]:
        for node in nodes:
            name = local(node.tag)
            if name in self.PARAGRAPHS:
                yield from self.paragraph(node)
            elif name == self.TABLE:
                yield from self.table(node)
            elif name in self.ENCLOSING:
                yield from self.enclosed(node, name)
            elif name not in self.SKIPPED:
                yield from self.container(node, name)

    def enclosed(self, node: Node, name: str) -> list[Element]:
        """The picture or the object that one of `ENCLOSING` stands for."""
        return []

    def container(self, node: Node, name: str) -> Iterable[Element]:
        return self.blocks(self.content(node, name))

    def content(self, node: Node, name: str) -> Node:
        if name == "AlternateContent":  # The same thing for new and for old programs: read it once.
            return next(([form] for form in node if any(map(str.strip, form.itertext()))), node[:1])
        return node

    def paragraph(self, node: Node) -> Iterator[Element]:
        """A paragraph, and after it what is anchored in it: text boxes, notes, tables."""
        anchored: list[Element] = []
        text = joined(self.text(node, anchored)).strip()
        block = self.styled(node, text)
        if block.text:
            yield block
        yield from anchored

    def styled(self, node: Node, text: str) -> Element:
        return prose(text)

    def text(self, nodes: Iterable[Node], anchored: list[Element]) -> str:
        return "".join([self.inline(node, local(node.tag), anchored) for node in nodes])

    def inline(self, node: Node, name: str, anchored: list[Element]) -> str:
        if name == "t":
            return node.text or ""
        if name in self.SKIPPED:
            return ""
        if name in self.SYMBOLS:
            return self.SYMBOLS[name]
        if name in self.PARAGRAPHS or name == self.TABLE or name in self.ENCLOSING:
            anchored.extend(self.blocks([node]))
            return ""
        return self.text(self.content(node, name), anchored)

    def table(self, node: Node) -> Iterator[Element]:
        rows: list[list[str]] = []
        merges: dict[tuple[int, int], Merge] = {}
        tops: dict[int, int] = {}  # For each column, the row of the last cell that began in it.
        contents: list[Element] = []
        shown = list(filter(self.is_shown, self.find(node, {self.ROW})))
        for number, row in enumerate(shown, 1):
            cells, stored = [""] * self.indent(row), list(self.find(row, self.CELLS))
            for cell in stored:
                cells += [""] * (self.column(cell) - len(cells))
                left = len(cells)
                position = Position(number - 1, left, number == len(shown), cell is stored[-1])
                blocks = [] if self.is_covered(cell) else self.cell(cell, position)
                cells += [cell_text(blocks)] + [""] * (self.span(cell) - 1)
                contents += blocks
                if not self.continues_above(cell):
                    tops[left] = number
                top = tops.get(left, number)
                merge = Merge(top, left, number + self.height(cell) - 1, left + self.width(cell) - 1)
                if merge.bottom > top or merge.right > left:
                    merges[top, left] = merge
            rows.append(cells)
        if is_frame(rows, contents):
            yield from contents
            return
        if (found := table(rows, list(merges.values()))).text:
            yield found
        yield from enclosed_in(contents)

    def cell(self, node: Node, position: Position) -> list[Element]:
        return list(self.blocks(node))

    def is_shown(self, row: Node) -> bool:
        return True

    def indent(self, row: Node) -> int:
        return 0

    def continues_above(self, cell: Node) -> bool:
        """In formats that mark the lower cells of a merge. The others give its first cell a height."""
        return False

    def width(self, cell: Node) -> int:
        return self.span(cell)

    def height(self, cell: Node) -> int:
        return 1

    def column(self, cell: Node) -> int:
        """Where a cell starts, in formats that leave out the cells covered by a merge."""
        return 0

    def is_covered(self, cell: Node) -> bool:
        """Whether a merge hides the cell, and any text that it still holds."""
        return False

    def span(self, cell: Node) -> int:
        """The columns that a cell takes up, in formats that leave out the cells it covers."""
        return 1

    def find(self, parent: Node, names: frozenset[str] | set[str]) -> Iterator[Node]:
        """The nearest descendants with these names, through whatever wraps them."""
        for node in parent:
            name = local(node.tag)
            if name in names:
                yield node
            elif name not in self.SKIPPED:
                yield from self.find(node, names)
