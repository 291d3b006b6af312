"""A table as it is kept between the process that reads the file and the one that runs SQL."""

from typing import TypedDict

# No cell holds these: extraction removes control characters.
BETWEEN_CELLS = "\x1f"
BETWEEN_COLUMNS = "\x1e"
BETWEEN_TABLES = "\x1d"

ROW, KIND, LABEL = "_row", "_kind", "_label"
# The heading above each row, in a table that has headings between its rows.
SECTION = "_section"
# The ending of the name under which a table has its totals and hidden rows too.
ALL_ROWS = "_all"


class PackedColumn(TypedDict):
    name: str
    type: str
    sql_type: str
    unit: str
    notices: list[str]


class PackedTable(TypedDict):
    """Its cells are packed in the order of `columns`, followed by ROW, KIND and LABEL."""

    name: str
    location: str
    title: str
    columns: list[PackedColumn]
    row_count: int
    notices: list[str]
