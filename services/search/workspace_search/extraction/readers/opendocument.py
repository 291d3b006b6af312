"""OpenDocument text, spreadsheets and presentations. Their cells store the text as displayed."""

from collections.abc import Iterable

from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import Merge
from ..marks import uncalculated
from .flow import Flow, cell_text, distinct, labelled
from .grid import Grid
from .odf_text import OpenText
from .package import Node, Package, attribute, local

_STORED_VALUES = ("string-value", "date-value", "time-value", "boolean-value", "value")


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft)
    package.refuse_if_encrypted()
    draft.title = package.title("meta.xml")
    flow = OpenText(package)
    shared = package.xml("styles.xml") if "styles.xml" in package else None
    if shared is not None:
        flow.learn(shared)
    # Before the content's styles, which use the same names.
    header, footer = (_margins(shared, flow, kind) for kind in ("header", "footer"))
    if "mimetype" in package and b"spreadsheet" in package.read("mimetype"):
        _read_sheets(package, flow, draft)
    else:
        content = package.xml("content.xml")
        flow.learn(content)
        slides = content.findall("{*}body/{*}presentation/{*}page")
        for number, slide in enumerate(slides, 1):
            draft.place(f"slide {number}", hidden=flow.styles.is_hidden(attribute(slide, "style-name")))
            draft.extend(flow.blocks(slide))
        if not slides:
            draft.extend([*header, *flow.blocks(content.iterfind("{*}body")), *footer])
    for name in package.names:
        if name.endswith("/content.xml"):  # An embedded chart or sheet.
            inner, content = OpenText(package), package.xml(name)
            inner.learn(content)
            draft.extend(labelled("object", inner.blocks(content.iterfind("{*}body"))))
    package.read_pasted_scans()


def _margins(styles: Node | None, flow: Flow, kind: str) -> Iterable[Element]:
    pages = () if styles is None else styles.iterfind(".//{*}master-page/*")
    found = (labelled(kind, flow.blocks(part)) for part in pages if local(part.tag).startswith(kind))
    return distinct(block for blocks in found for block in blocks)


def _read_sheets(package: Package, flow: OpenText, draft: Draft) -> None:
    sheet = None
    for node in package.stream(
        "content.xml", "automatic-styles", "forms", "table-column", "table-row", "table", "shapes"
    ):
        name = local(node.tag)
        if name in ("automatic-styles", "forms"):
            flow.learn(node)
            continue
        sheet = sheet or _Sheet(node if name == "table" else next(node.iterancestors("{*}table")), flow, draft)
        if name == "table":
            sheet.grid.write()
            draft.extend(sheet.extras)
            sheet = None
        elif name == "shapes":
            sheet.extras += flow.blocks(node)
        elif name == "table-column":
            sheet.add_columns(node)
        else:
            sheet.add_rows(node)


class _Sheet:
    def __init__(self, table: Node, flow: OpenText, draft: Draft) -> None:
        name = attribute(table, "name")
        draft.place(f"sheet {name}", hidden=flow.styles.is_hidden(attribute(table, "style-name")))
        self._flow, self._draft = flow, draft
        self.grid, self.extras = Grid(draft, name), list[Element]()
        self._column_styles: list[tuple[range, str]] = []
        self._next_row = 1

    def add_columns(self, node: Node) -> None:
        first = self._column_styles[-1][0].stop if self._column_styles else 0
        columns = range(first, first + int(attribute(node, "number-columns-repeated", "1")))
        self._column_styles.append((columns, attribute(node, "default-cell-style-name")))
        if attribute(node, "visibility", "visible") != "visible":
            self.grid.hidden_columns.append(columns)

    def add_rows(self, row: Node) -> None:
        column, cells, stored = 0, dict[int, str](), dict[int, str]()
        for cell in row:
            repeats = int(attribute(cell, "number-columns-repeated", "1"))
            if text := self._shown(cell, column):
                self._draft.expect(len(text) * repeats)
                cells |= dict.fromkeys(range(column, column + repeats), text)
                stored |= dict.fromkeys(range(column, column + repeats), attribute(cell, "value"))
                height, width = self._flow.height(cell), self._flow.width(cell)
                if height * width > 1:
                    self.grid.merged.append(
                        Merge(self._next_row, column, self._next_row + height - 1, column + width - 1)
                    )
            column += repeats
        numbers = range(self._next_row, self._next_row + int(attribute(row, "number-rows-repeated", "1")))
        hidden = attribute(row, "visibility", "visible") != "visible"
        for number in numbers if cells else ():
            self.grid.add_row(cells.items(), number=number, hidden=hidden, stored=stored)
        self._next_row = numbers.stop

    def _shown(self, cell: Node, column: int) -> str:
        flow = self._flow
        self.extras += flow.blocks(part for part in cell if local(part.tag) != "p")
        of_column = (style for columns, style in self._column_styles if column in columns)
        flow.cell_style = attribute(cell, "style-name") or next(of_column, "")
        text = cell_text(flow.blocks(cell.iterchildren("{*}p")))
        flow.cell_style = ""
        if not text and attribute(cell, "value-type"):
            text = next(filter(None, (attribute(cell, name) for name in _STORED_VALUES)), "")
        has_result = cell.find("{*}p") is not None or text not in ("", "0") or attribute(cell, "value-type") == "string"
        formula = attribute(cell, "formula")
        return uncalculated(formula.partition("=")[2]) if formula and not has_result else text
