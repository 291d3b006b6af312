"""Excel workbooks, with every value as its cell displays it. Sheets are streamed a row at a time."""

import re
from collections.abc import Iterator

from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import Merge, prose
from .flow import labelled
from .grid import Grid
from .package import Node, Package, attribute, child, link_id, local
from .xlsx_cells import ON, Cells, merge_of, unescape
from .xlsx_drawings import overlays

_HEADER_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[^&])')
_SHEET_PARTS = ("row", "col", "mergeCell", "conditionalFormatting", "oddHeader", "oddFooter", "picture")
_WHOLE_SHEET = Merge(0, 0, 2**20, 2**14)


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft)
    main = package.main_part(next((name for name in package.names if name.endswith("workbook.xml")), ""))
    book, links = package.xml(main), package.links(main)
    cells = Cells(package, book, links)
    draft.title = package.title()
    if attribute(child(book, "calcPr"), "calcMode") == "manual":
        draft.remark("results of formulas may be out of date: automatic calculation is off")
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        name = unescape(sheet.get("name", ""))
        draft.place(f"sheet {name}", hidden=sheet.get("state", "visible") != "visible")
        if link := links.get(link_id(sheet)):  # A macro module has a tab but no cells.
            grid = Grid(draft, name)
            margins = list(_fill(grid, package, link.part, cells))
            for table in map(package.xml, package.linked(package.links(link.part), "table", "pivotTable")):
                grid.painted += _areas(next(table.iterfind("{*}location"), table).get("ref", ""))
            grid.write()
            draft.extend([*overlays(package, link.part), *margins])
    package.read_pasted_scans()


def _fill(grid: Grid, package: Package, part: str, cells: Cells) -> Iterator[Element]:
    """Gives what the sheet holds besides its cells."""
    for node in package.stream(part, *_SHEET_PARTS):
        name = local(node.tag)
        if name == "row":
            cells.add_row(node, grid)
        elif name == "col":
            if node.get("hidden") in ON or node.get("width") == "0":
                grid.hidden_columns.append(range(int(node.get("min")), int(node.get("max")) + 1))
        elif name == "mergeCell":
            grid.merged += merge_of(node.get("ref", ""))
        elif name == "conditionalFormatting":
            grid.painted += _areas(node.get("sqref") or node.findtext("{*}sqref") or "")
            yield from _rules(node, cells)
        elif name == "picture":
            grid.painted.append(_WHOLE_SHEET)
        else:
            text = _HEADER_CODE.sub(" ", (node.text or "").replace("&&", "\0")).replace("\0", "&")
            yield from labelled(name[3:].lower(), [prose(text)] if re.search(r"\w", text) else [])


def _rules(area: Node, cells: Cells) -> Iterator[Element]:
    for rule in area:
        for effect, formats in (("strikes through", cells.striking_rules), ("may hide", cells.hiding_rules)):
            if rule.get("dxfId") in formats:
                yield prose(f"[a rule {effect} cells in {area.get('sqref')}: {' '.join(rule.itertext())}]")


def _areas(references: str) -> list[Merge]:
    ranges = (each if ":" in each else f"{each}:{each}" for each in references.split())
    return [area for each in ranges for area in merge_of(each) or [_WHOLE_SHEET]]
