"""Excel 2003 XML, which business systems export under the name .xls."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from ..draft import Draft
from ..elements import Merge
from ..marks import joined, lowered, raised, struck, uncalculated
from .grid import Grid
from .number_format import format_number
from .package import Node, attribute, child, local, parse_file
from .text import text_of

_NAMED_FORMATS = {
    "General Number": "",
    "General Date": "yyyy-mm-dd h:mm",
    "Fixed": "0.00",
    "Standard": "#,##0.00",
    "Percent": "0.00%",
    "Scientific": "0.00E+00",
    **dict.fromkeys(("Currency", "Euro Currency"), "#,##0.##"),
    **dict.fromkeys(("Short Date", "Medium Date", "Long Date"), "yyyy-mm-dd"),
    **dict.fromkeys(("Short Time", "Medium Time", "Long Time"), "h:mm:ss"),
    **dict.fromkeys(("Yes/No", "True/False", "On/Off"), ""),
}
_MARKS = {"S": struck, "Sup": raised, "Sub": lowered}
_EPOCH = datetime.fromisoformat("1899-12-30")


def read(data: bytes, draft: Draft) -> None:
    book = parse_file(text_of(data, draft))
    styles = {attribute(each, "ID"): each for each in book.iter("{*}Style")}
    for sheet in book.iterfind("{*}Worksheet"):
        name = attribute(sheet, "Name")
        draft.place(f"sheet {name}", hidden="Hidden" in (sheet.findtext("{*}WorksheetOptions/{*}Visible") or ""))
        grid = Grid(draft, name)
        for first, column in _numbered(sheet.iter("{*}Column"), "Span"):
            if attribute(column, "Hidden") == "1":
                grid.hidden_columns.append(range(first, first + int(attribute(column, "Span", "0")) + 1))
        for number, row in _numbered(sheet.iter("{*}Row"), "Span"):
            _add_row(row, number, styles, grid)
        grid.write()
        for comment in sheet.iter("{*}Comment"):
            draft.add(f"[comment] {''.join(comment.itertext()).strip()}")


def _numbered(nodes: Iterable[Node], extent: str) -> Iterator[tuple[int, Node]]:
    number = 0
    for node in nodes:
        number = int(attribute(node, "Index") or number + 1)
        yield number, node
        number += int(attribute(node, extent) or 0)


def _add_row(row: Node, number: int, styles: dict[str, Node], grid: Grid) -> None:
    cells, stored = {}, {}
    for column, cell in _numbered(row.iterfind("{*}Cell"), "MergeAcross"):
        style, value = attribute(cell, "StyleID") or attribute(row, "StyleID"), child(cell, "Data")
        text = "" if value is None else _shown(value, _setting(styles, style, "NumberFormat", "Format"))
        if not text and attribute(value, "Type") != "String" and (formula := attribute(cell, "Formula")):
            text = uncalculated(formula.removeprefix("="))
        is_struck = _setting(styles, style, "Font", "StrikeThrough") == "1" and "~~" not in text
        cells[column] = struck(text) if is_struck else text
        if value is not None and attribute(value, "Type") == "Number":
            stored[column] = (value.text or "").strip()
        down, across = (int(attribute(cell, name) or 0) for name in ("MergeDown", "MergeAcross"))
        if down or across:
            grid.merged.append(Merge(number, column, number + down, column + across))
    grid.add_row(cells.items(), number=number, hidden=attribute(row, "Hidden") == "1", stored=stored)


def _setting(styles: dict[str, Node], name: str, part: str, key: str) -> str:
    own = styles.get(name)
    return attribute(child(own, part), key) or attribute(child(styles.get(attribute(own, "Parent")), part), key)


def _rich_text(node: Node) -> str:
    text = (node.text or "") + "".join(_rich_text(part) + (part.tail or "") for part in node)
    mark = _MARKS.get(local(node.tag))
    return mark(text) if mark else text


def _shown(value: Node, code: str) -> str:
    text, kind, code = joined(_rich_text(value)), attribute(value, "Type"), _NAMED_FORMATS.get(code, code)
    if kind == "DateTime" and code and text:
        return format_number((datetime.fromisoformat(text).replace(tzinfo=None) - _EPOCH) / timedelta(days=1), code)
    return format_number(text, code) if kind == "Number" and text else text
