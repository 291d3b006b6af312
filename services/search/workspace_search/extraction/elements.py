"""What readers give: unstructured's elements, with the cells behind a table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from unstructured.documents.elements import ElementMetadata, NarrativeText, Table, Text, Title

from .marks import CELL_SEPARATOR, HIDDEN_ROW, MERGED, hidden, is_amount

_NO_METADATA = ElementMetadata()  # Shared, since making one takes longer than reading a paragraph.
_LABEL_CHARACTERS = 60


class Row(NamedTuple):
    """`number` counts from 1, as a sheet shows it. `stored` is empty, or has each number's unrounded value or ""."""

    number: int
    cells: list[str]
    hidden: bool = False
    stored: Sequence[str] = ()


class Merge(NamedTuple):
    """Row numbers and positions in `cells`, ends included. The value is in the top left cell alone."""

    top: int
    left: int
    bottom: int
    right: int


class CellTable(Table):
    """Its text has a row on each line."""

    def __init__(self, rows: list[Row], merged: Sequence[Merge] = ()) -> None:
        super().__init__("\n".join(table_lines(rows, merged)), metadata=_NO_METADATA)
        self.rows, self.merged = rows, merged


class Enclosed(Text):
    """A picture or a file in the flow of a document. It is read when the draft comes to it."""

    def __init__(self, read: Callable[[], None]) -> None:
        super().__init__("", metadata=_NO_METADATA)
        self.read = read


def prose(text: str, *, heading: bool = False) -> Text:
    return (Title if heading else NarrativeText)(text, metadata=_NO_METADATA)


def table(rows: Iterable[Sequence[str]], merged: Sequence[Merge] = ()) -> CellTable:
    return CellTable([Row(number, list(cells)) for number, cells in enumerate(rows, 1)], merged)


def row_text(cells: Iterable[str]) -> str:
    """Empty cells before a value stay, so that it stands under its column."""
    values = list(cells)
    while values and not values[-1]:
        values.pop()
    return CELL_SEPARATOR.join(values).strip()


def table_lines(rows: Iterable[Row], merged: Sequence[Merge] = (), hidden_columns: Sequence[int] = ()) -> Iterator[str]:
    waiting = sorted((merge for merge in merged if merge.bottom > merge.top), reverse=True)
    reaching: dict[Merge, str] = {}
    for row in rows:
        cells = row.cells
        if not any(cells):
            continue
        if reaching:
            reaching = {merge: text for merge, text in reaching.items() if merge.bottom >= row.number}
            cells = cells + [""] * (max((merge.left for merge in reaching), default=0) + 1 - len(cells))
            for merge, text in reaching.items():
                cells[merge.left] = text
        while waiting and waiting[-1].top <= row.number:
            merge = waiting.pop()
            if merge.top == row.number and merge.left < len(cells) and cells[merge.left]:
                reaching[merge] = _carried_down(cells[merge.left])
        if hidden_columns:
            cells = [hidden(text) if column in hidden_columns else text for column, text in enumerate(cells)]
        yield f"{HIDDEN_ROW} {row_text(cells)}" if row.hidden else row_text(cells)


def _carried_down(text: str) -> str:
    """A merged label belongs to each of its rows. An amount that was repeated would be counted twice."""
    return MERGED if len(text) > _LABEL_CHARACTERS or is_amount(text) else text
