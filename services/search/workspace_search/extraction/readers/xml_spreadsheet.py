"""Excel 2003 XML, which business systems export under the name .xls."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from ..draft import Draft
from .grid import Grid
from .number_format import format_number
from .package import Node, attribute, child, parse_file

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
_EPOCH = datetime.fromisoformat("1899-12-30")


def read(data: bytes, draft: Draft) -> None:
    book = parse_file(data)
    codes = {attribute(each, "ID"): attribute(child(each, "NumberFormat"), "Format") for each in book.iter("{*}Style")}
    formats = {style: _NAMED_FORMATS.get(code, code) for style, code in codes.items()}
    for sheet in book.iterfind("{*}Worksheet"):
        draft.place(f"sheet {attribute(sheet, 'Name')}")
        grid = Grid(draft)
        for row in sheet.iter("{*}Row"):
            grid.add_row(_cells(row, formats))
        grid.write()
        for comment in sheet.iter("{*}Comment"):
            draft.add(f"[comment] {''.join(comment.itertext()).strip()}")


def _cells(row: Node, formats: dict[str, str]) -> Iterator[tuple[int, str]]:
    column = 0
    for cell in row.iterfind("{*}Cell"):
        column = int(attribute(cell, "Index") or column + 1)
        if (value := child(cell, "Data")) is not None:
            yield column, _shown(value, formats.get(attribute(cell, "StyleID"), ""))
        column += int(attribute(cell, "MergeAcross") or 0)


def _shown(value: Node, code: str) -> str:
    text, kind = "".join(value.itertext()), attribute(value, "Type")
    if kind == "DateTime" and code and text:
        return format_number((datetime.fromisoformat(text).replace(tzinfo=None) - _EPOCH) / timedelta(days=1), code)
    return format_number(text, code) if kind == "Number" else text
