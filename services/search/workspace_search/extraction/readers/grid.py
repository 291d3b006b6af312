"""The rows of one sheet, written the same way whichever kind of file they came from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from ..draft import Draft
from ..elements import Merge, Row

_Layout = tuple[int, ...]


class Grid:
    """Empty rows and columns are left out; an empty cell in a used column keeps its place."""

    def __init__(self, draft: Draft, sheet: str = "") -> None:
        self._draft, self._sheet = draft, sheet
        self.keeps_values = draft.tables is not None
        self.merged: list[Merge] = []  # In the sheet's own columns, like the next.
        self.hidden_columns: list[range] = []
        # A row is one string and a shared tuple of its columns: an object for each cell takes ten times the memory.
        self._rows: list[tuple[int, _Layout, str, str]] = []
        self._layouts: dict[_Layout, _Layout] = {}
        self._hidden_rows: set[int] = set()
        self._blending: dict[int, dict[int, str]] = {}
        self.painted: list[Merge] = []  # Where rules or styles may give cells other colours than their own.
        self._characters = self._number = 0

    def add_row(
        self,
        cells: Iterable[tuple[int, str]],
        *,
        number: int = 0,
        hidden: bool = False,
        stored: dict[int, str] | None = None,
        blending: dict[int, str] | None = None,
    ) -> None:
        """Cells as (column, text). Without a number, it is the next row. `stored` has the unrounded numbers.

        `blending` has the marked text of cells that are written in the colour of their fill.
        """
        self._number = number or self._number + 1
        if filled := {column: text for column, value in cells if (text := " ".join(value.split()))}:
            columns, texts = tuple(filled), "\t".join(filled.values())
            values = "\t".join([stored.get(column, "") for column in columns]) if stored and self.keeps_values else ""
            self._rows.append((self._number, self._layouts.setdefault(columns, columns), texts, values))
            if blending:
                self._blending[self._number] = blending
            if hidden:
                self._hidden_rows.add(self._number)
            self._characters += len(texts)
            self._draft.expect(self._characters)

    def write(self) -> None:
        used = sorted({column for layout in self._layouts for column in layout})
        merged = [
            Merge(merge.top, left, merge.bottom, bisect_right(used, merge.right) - 1)
            for merge in self.merged
            if (left := bisect_left(used, merge.left)) < len(used) and used[left] == merge.left
        ]
        hidden = [at for at, column in enumerate(used) if any(column in columns for columns in self.hidden_columns)]
        self._draft.add_rows(_without_covered(self._spread(used), merged), merged, hidden, self._sheet)

    def _with_marks(self, number: int, cells: dict[int, str]) -> str:
        painted = [area for area in self.painted if area.top <= number <= area.bottom]
        for column, marked in self._blending.pop(number).items():
            if column in cells and not any(area.left <= column <= area.right for area in painted):
                cells[column] = " ".join(marked.split())
        return "\t".join(cells.values())

    def _spread(self, used: list[int]) -> Iterator[Row]:
        position = {column: index for index, column in enumerate(used)}
        unbroken = {layout for layout in self._layouts if list(layout) == used[: len(layout)]}

        def spread(layout: _Layout, packed: str) -> list[str]:
            if layout in unbroken:
                return packed.split("\t")
            cells = [""] * (position[max(layout)] + 1)
            for column, value in zip(layout, packed.split("\t"), strict=True):
                cells[position[column]] = value
            return cells

        self._rows.reverse()
        while self._rows:
            number, layout, texts, values = self._rows.pop()
            if number in self._blending:
                texts = self._with_marks(number, dict(zip(layout, texts.split("\t"), strict=True)))
            yield Row(
                number, spread(layout, texts), number in self._hidden_rows, spread(layout, values) if values else ()
            )


def _without_covered(rows: Iterator[Row], merged: list[Merge]) -> Iterator[Row]:
    """A merge can hide values that its other cells still hold."""
    waiting, active = sorted(merged, reverse=True), list[Merge]()
    for row in rows:
        while waiting and waiting[-1].top <= row.number:
            active.append(waiting.pop())
        if active:
            active = [merge for merge in active if merge.bottom >= row.number]
            for merge in active:
                for column in range(merge.left + (merge.top == row.number), min(merge.right + 1, len(row.cells))):
                    row.cells[column] = ""
                    if isinstance(row.stored, list):
                        row.stored[column] = ""
        yield row
