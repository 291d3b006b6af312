"""Which parts of a Word table style apply to a cell."""

from collections.abc import Iterator

from .docx_styles import Styles, is_on, value
from .flow import Position
from .package import Node, attribute, child

_OPTIONS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstColumn": 0x80,
    "lastColumn": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}
_USUAL_OPTIONS = "04A0"


class TableStyle:
    def __init__(self, table: Node, styles: Styles) -> None:
        self._chain = list(styles.ancestry(value(table, "tblPr", "tblStyle")))
        self._parts = [
            (attribute(part, "type"), part) for style in self._chain for part in style.iterchildren("{*}tblStylePr")
        ]
        look = child(table, "tblPr", "tblLook")
        bits = int(attribute(look, "val", _USUAL_OPTIONS if look is None else "0") or "0", 16)
        self._on = {name for name, bit in _OPTIONS.items() if is_on(attribute(look, name, "1" if bits & bit else "0"))}
        self._row_band, self._column_band = (self._band_size(table, kind) for kind in ("Row", "Col"))

    def layers(self, cell: Position) -> tuple[Node, ...]:
        """The strongest first. Each may have the properties of a run, a paragraph and a cell."""
        kinds = self._kinds(cell) if self._parts else ()
        return (*(part for kind in kinds for name, part in self._parts if name == kind), *self._chain)

    def _band_size(self, table: Node, kind: str) -> int:
        sizes = (value(each, "tblPr", f"tblStyle{kind}BandSize") for each in (table, *self._chain))
        return max(1, int(next(filter(None, sizes), 1)))

    def _kinds(self, cell: Position) -> Iterator[str]:
        has_header, has_labels = "firstRow" in self._on, "firstColumn" in self._on
        north, south = has_header and cell.row == 0, "lastRow" in self._on and cell.is_in_last_row
        west, east = has_labels and cell.column == 0, "lastColumn" in self._on and cell.is_last_in_row
        edges = {
            "nwCell": north and west, "neCell": north and east, "swCell": south and west, "seCell": south and east,
            "firstRow": north, "lastRow": south, "firstCol": west, "lastCol": east,
        }  # fmt: skip
        yield from (kind for kind, applies in edges.items() if applies)
        if "noHBand" not in self._on and not (north or south):
            yield f"band{(cell.row - has_header) // self._row_band % 2 + 1}Horz"
        if "noVBand" not in self._on and not (west or east):
            yield f"band{(cell.column - has_labels) // self._column_band % 2 + 1}Vert"
        yield "wholeTable"
