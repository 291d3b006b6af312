"""Turns a file into masked, typed tables. Runs in a child process."""

import gc
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from workspace_search.extraction import Limits
from workspace_search.extraction.draft import FileTable
from workspace_search.extraction.elements import Row
from workspace_search.extraction.pipeline import read_tables
from workspace_search.tables import notices, packing
from workspace_search.tables.cells import filled, is_nothing
from workspace_search.tables.columns import Column, decimal_mark, read_column
from workspace_search.tables.grid import masked, masked_rows
from workspace_search.tables.layout import Block, blocks
from workspace_search.tables.packing import ALL_ROWS, KIND, LABEL, ROW, SECTION, PackedColumn, PackedTable
from workspace_search.tables.rows import kinds_before_reading, sections
from workspace_search.tables.totals import total_rows

_NAME_CHARACTERS = 80
_TITLE_CHARACTERS = 200
_SQL_TYPES = {"text": "VARCHAR", "date": "DATE", "timestamp": "TIMESTAMP"}
_PAGE = re.compile(r"(.*page )(\d+)")


@dataclass
class _Found:
    block: Block
    source: FileTable
    location: str


def prepare(data: bytes, filename: str, limits: Limits) -> tuple[dict[str, Any], bytes]:
    # Millions of cells make no cycles, and looking for some among them would take a third of the time.
    gc.disable()
    try:
        return _prepare(read_tables(data, filename, limits))
    finally:
        gc.enable()


def _prepare(sources: list[FileTable]) -> tuple[dict[str, Any], bytes]:
    tables, cells, taken = list[PackedTable](), [], set[str]()
    for found in _found(sources):
        name = _unique(masked(found.source.sheet) or f"table{len(tables) + 1}", taken)
        taken.add((name + ALL_ROWS).lower())
        table, packed = _pack(found, name)
        tables.append(table)
        cells.append(packed)
    return {"tables": tables}, packing.BETWEEN_TABLES.join(cells).encode()


def _found(sources: list[FileTable]) -> list[_Found]:
    """A sheet's largest table comes first, and a mere list last. A table that runs over several pages is one."""
    found: list[_Found] = []
    for source in sources:
        for block in sorted(blocks(masked_rows(source)), key=lambda block: -len(block.body)):
            if found and _continues(found[-1], block, source):
                last = found[-1]
                shift = last.block.body[-1].number + 1 - block.body[0].number
                last.block.body += [row._replace(number=row.number + shift) for row in block.body]
                last.location = f"{last.location.partition(' to ')[0]} to {source.location}"
                last.source = source
            else:
                found.append(_Found(block, source, source.location))
    return sorted(found, key=lambda each: len(each.block.names) == 1)


def _continues(last: _Found, block: Block, source: FileTable) -> bool:
    before, here = _PAGE.fullmatch(last.source.location), _PAGE.fullmatch(source.location)
    if not (before and here and (before[1], int(before[2]) + 1) == (here[1], int(here[2]))):
        return False
    return block.names == last.block.names or (not block.header and len(block.names) == len(last.block.names))


def _pack(found: _Found, name: str) -> tuple[PackedTable, str]:
    rows, kinds = found.block.body, kinds_before_reading(found.block)
    columns = _columns(found.block, kinds)
    counted = [at for at, kind in enumerate(kinds) if kind == "data"]
    for position in total_rows([column.only(counted) for _, column in columns]):
        kinds[counted[position]] = "total"
    kinds = ["hidden" if kind == "data" and row.hidden else kind for kind, row in zip(kinds, rows, strict=True)]
    described, cells = list[PackedColumn](), list[Sequence[str]]()
    taken = {ROW, KIND, LABEL, *(column.name.lower() for _, column in columns)}
    for position, column in columns:
        unread = [(rows[at].number, column.texts[at]) for at in column.unread if kinds[at] in ("data", "hidden")]
        as_written = _unique(f"{column.name}_text", taken) if unread or len(column.units) > 1 else ""
        said = notices.about_column(column, unread, as_written, hidden=position in found.source.hidden_columns)
        described.append(_described(column, said))
        cells.append(column.values)
        if as_written:
            described.append(_described(Column(as_written, (), "text", ()), []))
            cells.append(column.texts)
    if headings := sections(found.block, kinds):
        described.append(_described(Column(_unique(SECTION, taken), (), "text", ()), []))
        cells.append(headings)
    labels = ["" if kind == "data" else _label(row) for kind, row in zip(kinds, rows, strict=True)]
    table = PackedTable(
        name=name,
        location=masked(found.location),
        title=" / ".join(map(_label, found.block.titles))[:_TITLE_CHARACTERS],
        columns=described,
        row_count=kinds.count("data"),
        notices=notices.about_table(name, rows, kinds, hidden=found.source.hidden, has_sections=bool(headings)),
    )
    table["notices"] += notices.about_title(name, table["title"])
    cells += [[str(row.number) for row in rows], kinds, labels]
    return table, packing.BETWEEN_COLUMNS.join(map(packing.BETWEEN_CELLS.join, cells))


def _columns(block: Block, kinds: list[str]) -> list[tuple[int, Column]]:
    """Each with its position. Rows of mere words give no cells, so that they do not make a column text."""
    blank = [""] * len(block.names)
    rows = [None if kind in ("note", "header") else row for kind, row in zip(kinds, block.body, strict=True)]
    texts = list(zip(*(row.cells if row else blank for row in rows), strict=True))
    stored = list(zip(*((row and row.stored) or blank for row in rows), strict=True))
    typed_in = (
        [text for text, number in zip(*pair, strict=True) if not number] for pair in zip(texts, stored, strict=True)
    )
    marks = list(map(decimal_mark, typed_in))
    usual = max(".,", key=marks.count) if filled(marks) else ""
    columns, taken = list[tuple[int, Column]](), {ROW, KIND, LABEL}
    for at, heading in enumerate(block.names):
        if heading or any(texts[at]):
            name = _unique(heading or f"column{at + 1}", taken)
            column = read_column(name, texts[at], stored[at], marks[at] or usual)
            if block.units and not is_nothing(block.units[at]):
                column.units = column.units or [block.units[at].strip("()[] ")]
            columns.append((at, column))
    return columns


def _described(column: Column, said: list[str]) -> PackedColumn:
    sql_type = _SQL_TYPES.get(column.type)
    if sql_type is None:
        decimals = max((len(value) - value.index(".") - 1 for value in column.values if "." in value), default=0)
        sql_type = f"DECIMAL(38, {decimals})"
    return PackedColumn(
        name=column.name, type=column.type, sql_type=sql_type, unit=", ".join(column.units), notices=said
    )


def _label(row: Row) -> str:
    return " | ".join(filter(None, row.cells))[:_TITLE_CHARACTERS]


def _unique(name: str, taken: set[str]) -> str:
    """SQL does not tell names apart by case."""
    name = " ".join(name.split())[:_NAME_CHARACTERS]
    options = (f"{name}_{number}" if number > 1 else name for number in count(1))
    free = next(option for option in options if taken.isdisjoint((option.lower(), (option + ALL_ROWS).lower())))
    taken.add(free.lower())
    return free
