"""OpenDocument text, spreadsheets and presentations. Their cells store the text as displayed."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import prose
from ..marks import raised
from .flow import Flow, cell_text, distinct, labelled
from .grid import Grid
from .package import Node, Package, attribute, child, local

_LABELS = {"annotation": "comment", "note": "footnote", "notes": "notes"}
_STORED_VALUES = ("string-value", "date-value", "time-value", "boolean-value", "value")


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft)
    package.refuse_if_encrypted()
    draft.title = package.title("meta.xml")
    flow = _OpenDocument()
    if "mimetype" in package and b"spreadsheet" in package.read("mimetype"):
        _read_sheets(package, flow, draft)
    else:
        content = package.xml("content.xml")
        flow.learn_styles(content)
        slides = content.findall("{*}body/{*}presentation/{*}page")
        draft.extend(() if slides else _margins(package, flow, "header"))
        for number, part in enumerate(slides or content.findall("{*}body"), 1):
            if slides:
                draft.place(f"slide {number}")
            draft.extend(flow.blocks(part))
        draft.extend(() if slides else _margins(package, flow, "footer"))
    for name in package.names:
        if name.endswith("/content.xml"):  # An embedded chart or sheet.
            draft.extend(labelled("object", flow.blocks(package.xml(name).iterfind("{*}body"))))
    package.read_pasted_scans()


def _margins(package: Package, flow: Flow, kind: str) -> Iterable[Element]:
    pages = package.xml("styles.xml").iterfind(".//{*}master-page/*") if "styles.xml" in package else ()
    found = (labelled(kind, flow.blocks(part)) for part in pages if local(part.tag).startswith(kind))
    return distinct(block for blocks in found for block in blocks)


def _read_sheets(package: Package, flow: "_OpenDocument", draft: Draft) -> None:
    sheet, grid, extras = None, Grid(draft), list[Element]()
    for node in package.stream("content.xml", "table-row", "table", "shapes"):
        name = local(node.tag)
        table = node if name == "table" else next(node.iterancestors("{*}table"))
        if table is not sheet:
            sheet = table
            draft.place(f"sheet {attribute(table, 'name')}")
        if name == "table":
            grid.write()
            draft.extend(extras)
            grid, extras = Grid(draft), []
        elif name == "shapes":
            extras += flow.blocks(node)
        elif cells := list(_cells(node, flow, extras, draft)):
            for _ in range(int(attribute(node, "number-rows-repeated", "1"))):
                grid.add_row(cells)


def _cells(row: Node, flow: Flow, extras: list[Element], draft: Draft) -> Iterator[tuple[int, str]]:
    column = 0
    for cell in row:
        repeats = int(attribute(cell, "number-columns-repeated", "1"))
        extras += flow.blocks(part for part in cell if local(part.tag) != "p")
        text = cell_text(flow.blocks(cell.iterchildren("{*}p")))
        if not text and attribute(cell, "value-type"):
            text = next(filter(None, (attribute(cell, name) for name in _STORED_VALUES)), "")
        if text:
            draft.expect(len(text) * repeats)
            yield from ((column + step, text) for step in range(repeats))
        column += repeats


class _OpenDocument(Flow):
    PARAGRAPHS = frozenset({"p", "h"})
    TABLE, ROW, CELLS = "table", "table-row", frozenset({"table-cell", "covered-table-cell"})
    # Deleted text is kept under tracked-changes, away from where it stood.
    SKIPPED = frozenset(
        {"tracked-changes", "binary-data", "ruby-text", "note-citation", "desc", "forms", "page-number"}
    )
    SYMBOLS: ClassVar = {"s": " ", "tab": "\t", "line-break": "\n"}

    def __init__(self) -> None:
        self._superscript: set[str] = set()
        self._struck: set[str] = set()

    def learn_styles(self, content: Node) -> None:
        for style in content.iterfind("{*}automatic-styles/{*}style"):
            looks = child(style, "text-properties")
            if attribute(looks, "text-position", "0")[:1] not in "0-" and "sub" not in attribute(
                looks, "text-position"
            ):
                self._superscript.add(attribute(style, "name"))
            if attribute(looks, "text-line-through-style", "none") != "none":
                self._struck.add(attribute(style, "name"))

    def container(self, node: Node, name: str) -> Iterable[Element]:
        return labelled(_LABELS[name], self.blocks(node)) if name in _LABELS else self.blocks(node)

    def text(self, nodes: Node, anchored: list[Element]) -> str:
        parts = (self.inline(node, local(node.tag), anchored) + (node.tail or "") for node in nodes)
        return (nodes.text or "") + "".join(parts)

    def inline(self, node: Node, name: str, anchored: list[Element]) -> str:
        if name in _LABELS or ":drawing:" in str(node.tag):
            anchored.extend(self.container(node, name))
            return ""
        text = super().inline(node, name, anchored)
        if name == "number":  # Of a heading or a list item.
            return f"{text} "
        style = attribute(node, "style-name")
        if style in self._struck and text.strip():
            return f"~~{text}~~"
        return raised(text) if style in self._superscript else text

    def styled(self, node: Node, text: str) -> Element:
        return prose(text.replace("~~~~", ""), heading=local(node.tag) == "h")

    def span(self, cell: Node) -> int:
        return min(int(attribute(cell, "number-columns-repeated", "1")), 1024)
