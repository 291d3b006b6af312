"""The rows of one sheet, written the same way whichever kind of file they came from."""

from collections.abc import Iterable

from ..draft import CELL_SEPARATOR, Draft, one_line, row_text


class Grid:
    """Empty rows and columns are left out; an empty cell in a used column keeps its place."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        # A row is one string and a shared tuple of its columns: an object for each cell takes ten times the memory.
        self._rows: list[tuple[tuple[int, ...], str]] = []
        self._layouts: dict[tuple[int, ...], tuple[int, ...]] = {}
        self._characters = 0

    def add_row(self, cells: Iterable[tuple[int, str]]) -> None:
        """Cells as (column, text)."""
        filled = {column: text for column, value in cells if (text := one_line(value))}
        if filled:
            columns, values = tuple(filled), "\t".join(filled.values())
            self._rows.append((self._layouts.setdefault(columns, columns), values))
            self._characters += len(values)
            self._draft.expect(self._characters)

    def write(self) -> None:
        used = sorted({column for layout in self._layouts for column in layout})
        position = {column: index for index, column in enumerate(used)}
        unbroken = {layout for layout in self._layouts if list(layout) == used[: len(layout)]}
        lines, characters = [], 0
        for layout, values in self._rows:
            if layout in unbroken:
                line = values.replace("\t", CELL_SEPARATOR)
            else:
                cells = [""] * (position[max(layout)] + 1)
                for column, value in zip(layout, values.split("\t"), strict=True):
                    cells[position[column]] = value
                line = row_text(cells)
            lines.append(line)
            characters += len(line)
            self._draft.expect(characters)
        self._rows.clear()
        self._draft.add("\n".join(lines))
