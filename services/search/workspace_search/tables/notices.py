"""What a reader of a sum must be told about the table behind it."""

import re
from collections.abc import Sequence

from workspace_search.extraction.elements import Row
from workspace_search.tables.columns import Column
from workspace_search.tables.packing import ALL_ROWS, KIND, ROW, SECTION

_SCALE = re.compile(r"(?<![\d가-힣])(?:천|만|백만|천만|억|십억) ?(?:원|달러)|\b(?:thousands|millions|billions)\b", re.I)
_EXAMPLES = 3
_EXAMPLE_CHARACTERS = 40


def about_table(name: str, rows: Sequence[Row], kinds: Sequence[str], *, hidden: bool, has_sections: bool) -> list[str]:
    apart: dict[str, list[str]] = {}
    for row, kind in zip(rows, kinds, strict=True):
        if kind not in ("data", "header"):
            apart.setdefault(kind, []).append(str(row.number))
    notices = [f'"{name}" is hidden in the file.'] if hidden else []
    if has_sections:
        notices.append(f'"{name}" has headings between its rows. {SECTION} gives the one above each row.')
    if apart:
        counts = ", ".join(f"{len(numbers)} {kind} ({ROW} {_some(numbers)})" for kind, numbers in apart.items())
        notices.append(f'Rows left out of "{name}": {counts}. "{name}{ALL_ROWS}" has them too, with their {KIND}.')
    return notices


def about_title(name: str, title: str) -> list[str]:
    found = _SCALE.search(title)
    return [f'The title of "{name}" gives a unit, which is not applied: {found[0]}.'] if found else []


def about_column(column: Column, unread: Sequence[tuple[int, str]], as_written: str, *, hidden: bool) -> list[str]:
    """`unread` has row numbers and texts, and `as_written` names the column that keeps the texts."""
    notices = ["It is hidden in the file."] if hidden else []
    if unread:
        examples = _some([f"{ROW} {number}: {text[:_EXAMPLE_CHARACTERS]}" for number, text in unread])
        notices.append(f'{len(unread)} cells hold no {column.type} and are NULL ({examples}). See "{as_written}".')
    if len(column.units) > 1:
        notices.append(f'It mixes units ({", ".join(column.units)}), which a sum ignores. See "{as_written}".')
    if len(column.units) == 1 and _SCALE.search(column.units[0]):
        notices.append(f"Its unit is {column.units[0]}, which is not applied.")
    if column.type == "text" and any(text.startswith("[not calculated") for text in column.texts):
        notices.append("Its formulas were never calculated. Work the values out from the other columns.")
    if column.doubt:
        notices.append(column.doubt)
    return [f'Column "{column.name}": {notice}' for notice in notices]


def _some(items: Sequence[str]) -> str:
    return ", ".join(items[:_EXAMPLES]) + (", …" if len(items) > _EXAMPLES else "")
