"""Sets cells in the workbook's own XML. A library that loads and saves the whole would drop charts and pictures."""

import copy
import re
from collections.abc import Iterator
from datetime import date

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.office import Cell, EditDocument, WouldLose
from workspace_files.office.areas import MAX_COLUMN, MAX_ROW, Area
from workspace_files.office.formulas import stale_cells
from workspace_files.office.package import Node, Package, checked_text, like, local, set_text

_TRUE = ("1", "true")
_DATE_FORMAT = "14"
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


def set_cells(request: EditDocument, data: bytes) -> bytes:
    book = _Workbook(Package(data))
    name = book.sheet_named(request.sheet)
    areas = [Area.of(cell.cell) for cell in request.cells]
    if len(set(areas)) < len(areas):
        raise InvalidRequest("A cell is given twice.", field="cells")
    book.check_can_set(name, areas)
    for cell, area in zip(request.cells, areas, strict=True):
        book.set(book.sheets[name], area, cell)
    book.recalculate(name, areas)
    return book.package.saved()


class _Workbook:
    def __init__(self, package: Package) -> None:
        self.package = package
        self._part = package.main_part()
        self._root = package.xml(self._part)
        links = package.links(self._part, "worksheet")
        self._parts = {
            sheet.get("name"): links[value]
            for sheet in self._root.iterfind("{*}sheets/{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id") and value in links
        }
        self.sheets = {name: _numbered(package.xml(part)) for name, part in self._parts.items()}

    def sheet_named(self, wanted: str | None) -> str:
        names = [name for name in self.sheets if wanted is None or name.casefold() == wanted.casefold()]
        if len(names) != 1:
            raise InvalidRequest(f"Name one of the sheets: {', '.join(self.sheets)}.", field="sheet")
        return str(names[0])

    def check_can_set(self, name: str, areas: list[Area]) -> None:
        sheet = self.sheets[name]
        if any(area.top > MAX_ROW or area.left > MAX_COLUMN for area in areas):
            raise InvalidRequest("A sheet ends at XFD1048576.", field="cells")
        if any(protection.get("sheet") in _TRUE for protection in sheet.iterfind("{*}sheetProtection")):
            raise WouldLose("The sheet is protected against edits. The owner can lift that in Excel.")
        for region, why, allowed in self._closed_areas(name):
            for area in areas:
                if area.meets(region) and area[:2] != allowed:
                    raise WouldLose(f"{area} {why}", field="cells")

    def _closed_areas(self, name: str) -> Iterator[tuple[Area, str, tuple[int, int] | None]]:
        """Each with the reason, and the one cell in it that may be set."""
        sheet = self.sheets[name]
        for merge in sheet.iterfind("{*}mergeCells/{*}mergeCell"):
            merged = Area.of(merge.get("ref"))
            yield merged, f"lies inside the merged {merged}, and would not show. Set its first cell.", merged[:2]
        for formula in sheet.iterfind("{*}sheetData/{*}row/{*}c/{*}f[@ref]"):
            if (filled := Area.of(formula.get("ref")))[:2] != filled[2:]:
                holder = Area.of(formula.getparent().get("r")) if formula.get("t") == "shared" else filled
                yield holder, f"holds a formula that fills all of {filled}, which would be lost.", None
        for table in map(self.package.xml, self.package.links(self._parts[name], "table").values()):
            if table.get("headerRowCount") != "0":
                whole = Area.of(table.get("ref"))
                yield whole._replace(bottom=whole.top), "is a table's heading, and the table would be damaged.", None

    def set(self, sheet: Node, area: Area, cell: Cell) -> None:
        node = _cell_at(sheet, area)
        node[:] = []
        for name in ("t", "cm", "vm"):
            node.attrib.pop(name, None)
        if cell.text is not None:
            node.set("t", "inlineStr")
            # Excel would read _x0041_ as an escape.
            text = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", checked_text(cell.text, "cells"))
            set_text(_add(_add(node, "is"), "t"), text)
        elif cell.formula is not None:
            _add(node, "f").text = _checked_formula(cell.formula)
        elif cell.boolean is not None:
            node.set("t", "b")
            _add(node, "v").text = str(int(cell.boolean))
        elif cell.date is not None:
            _add(node, "v").text = str(self._serial(cell.date))
            self._show_as_date(node)
        elif cell.number is not None:
            _add(node, "v").text = repr(cell.number).removesuffix(".0")
        for dimension in sheet.iterfind("{*}dimension"):
            dimension.set("ref", str(Area.of(dimension.get("ref")).joined(area)))

    def recalculate(self, name: str, areas: list[Area]) -> None:
        """Leaves that to the program that opens the file next."""
        sheets = {each.casefold(): sheet for each, sheet in self.sheets.items()}
        for node in stale_cells(sheets, [(name.casefold(), area) for area in areas]):
            formula = node.find("{*}f")
            filled = Area.of(formula.get("ref") if formula.get("t") == "array" else node.get("r"))
            node[:] = [formula]
            node.attrib.pop("t", None)
            if filled[:2] != filled[2:]:
                for other in node.getparent().getparent().iterfind("{*}row/{*}c"):
                    if other is not node and filled.meets(Area.of(other.get("r"))):
                        other[:] = []
                        other.attrib.pop("t", None)
        # It lists the formulas, and Excel calls the file damaged if one is gone.
        self.package.remove(self._part, "calcChain")
        if (calculation := self._root.find("{*}calcPr")) is None:
            calculation = like(self._root, "calcPr")
            [each for each in self._root if local(each) in _BEFORE_CALCULATION][-1].addnext(calculation)
        calculation.set("fullCalcOnLoad", "1")

    def _serial(self, day: date) -> int:
        is_1904 = any(each.get("date1904") in _TRUE for each in self._root.iterfind("{*}workbookPr"))
        if day < (date(1904, 1, 1) if is_1904 else date(1900, 3, 1)):
            raise InvalidRequest("The date is before the workbook's calendar starts. Give it as text.", field="cells")
        return (day - (date(1904, 1, 1) if is_1904 else date(1899, 12, 30))).days

    def _show_as_date(self, node: Node) -> None:
        for styles in map(self.package.xml, self.package.links(self._part, "styles").values()):
            formats = styles.find("{*}cellXfs")
            style = formats[int(node.get("s", 0))]
            number = int(style.get("numFmtId", 0))
            code = styles.find(f"{{*}}numFmts/{{*}}numFmt[@numFmtId='{number}']")
            if code is None:
                is_date = 14 <= number <= 22 or 27 <= number <= 36 or 50 <= number <= 58
            else:
                is_date = bool(re.search("[yd]", re.sub(r'"[^"]*"|\[.*?]|\\.', "", code.get("formatCode").lower())))
            if not is_date:
                formats.append(dated := copy.deepcopy(style))
                dated.attrib.update({"numFmtId": _DATE_FORMAT, "applyNumberFormat": "1"})
                formats.set("count", str(len(formats)))
                node.set("s", str(len(formats) - 1))


def _add(parent: Node, name: str) -> Node:
    parent.append(child := like(parent, name))
    return child


def _checked_formula(given: str) -> str:
    formula = checked_text(given, "cells").strip().removeprefix("=")
    bare = re.sub(r"\"(?:[^\"]|\"\")*\"|'(?:[^']|'')*'", "x", formula)
    if not bare or bare.count("(") != bare.count(")") or re.search("[\"']", bare):
        raise InvalidRequest("A formula is empty, or has a bracket or a quotation mark left open.", field="cells")
    return formula


def _numbered(sheet: Node) -> Node:
    """Some programs leave the references out, and mean "the next one"."""
    row_number = 0
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        row_number = int(row.get("r", row_number + 1))
        row.set("r", str(row_number))
        for cell in row.iterfind("{*}c"):
            if not cell.get("r"):
                column = 1 if (before := cell.getprevious()) is None else Area.of(before.get("r")).left + 1
                cell.set("r", str(Area(row_number, column, row_number, column)))
    return sheet


def _cell_at(sheet: Node, area: Area) -> Node:
    rows = sheet.find("{*}sheetData")
    position = next((at for at, row in enumerate(rows) if int(row.get("r")) >= area.top), len(rows))
    if position == len(rows) or int(rows[position].get("r")) != area.top:
        rows.insert(position, like(sheet, "row", r=str(area.top)))
    row = rows[position]
    cells = row.findall("{*}c")
    position = next((at for at, cell in enumerate(cells) if Area.of(cell.get("r")).left >= area.left), len(cells))
    if position < len(cells) and Area.of(cells[position].get("r")) == area:
        return cells[position]
    row.attrib.pop("spans", None)
    row.insert(position, cell := like(sheet, "c", r=str(area)))
    # An empty cell shows the format of its row or its column, and one that is written out must name it.
    columns = sheet.iterfind("{*}cols/{*}col")
    styles = [each.get("style") for each in columns if int(each.get("min")) <= area.left <= int(each.get("max"))]
    if style := row.get("s") if row.get("customFormat") in _TRUE else next(iter(styles), None):
        cell.set("s", style)
    return cell
