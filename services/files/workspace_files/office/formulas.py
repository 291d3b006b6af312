"""Finds the stored results that an edit has made stale, so that no reader quotes an old total as the new one."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from workspace_files.office.areas import Area
from workspace_files.office.package import Node

_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d+", r"\$?[A-Z]{1,3}", r"\$?\d+"
_REFERENCE = re.compile(
    rf"(?<![\w.])(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?"
    rf"(?P<area>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(!])"
)
_HARMLESS = re.compile(r"(?!INDIRECT\(|OFFSET\()(?<![\w.])(?:[\w.]+\(|TRUE\b|FALSE\b|[\d.]+(?:E[+-]?\d+)?)")
# Past this many comparisons, every formula counts as stale.
_MAX_COMPARISONS = 5_000_000

Place = tuple[str, Area]


class _Formula(NamedTuple):
    cell: Node
    place: Place
    # None where only Excel can tell: names, tables, INDIRECT and OFFSET.
    inputs: list[Place] | None


def stale_cells(sheets: Mapping[str, Node], changed: list[Place]) -> list[Node]:
    """`sheets` are by case-folded name, and all their cells have a reference."""
    fresh = [formula for name, sheet in sheets.items() for formula in _formulas(name, sheet)]
    stale: list[_Formula] = []
    comparisons = 0
    while changed and fresh:
        comparisons += len(changed) * len(fresh)
        verdicts = [comparisons > _MAX_COMPARISONS or _rests_on(formula, changed) for formula in fresh]
        found = [formula for formula, is_stale in zip(fresh, verdicts, strict=True) if is_stale]
        fresh = [formula for formula, is_stale in zip(fresh, verdicts, strict=True) if not is_stale]
        stale += found
        changed = [formula.place for formula in found]
    return [formula.cell for formula in stale]


def _rests_on(formula: _Formula, changed: list[Place]) -> bool:
    if formula.inputs is None:
        return True
    return any(sheet == other and area.meets(edited) for sheet, area in formula.inputs for other, edited in changed)


def _formulas(name: str, sheet: Node) -> list[_Formula]:
    nodes = sheet.findall("{*}sheetData/{*}row/{*}c/{*}f")
    shared = {node.get("si"): node for node in nodes if node.get("t") == "shared" and node.text}
    formulas = []
    for node in nodes:
        source = shared.get(node.get("si"), node) if node.get("t") == "shared" else node
        here, origin = (Area.of(each.getparent().get("r")) for each in (node, source))
        inputs = _inputs(name, source.text or "", here.top - origin.top, here.left - origin.left)
        filled = Area.of(node.get("ref")) if node.get("t") == "array" else here
        formulas.append(_Formula(node.getparent(), (name, filled), inputs))
    return formulas


def _inputs(sheet: str, formula: str, down: int, across: int) -> list[Place] | None:
    """`down` and `across` are how far a shared formula is from the cell in which it is written out."""
    formula = re.sub(r'"(?:[^"]|"")*"', "", formula)
    if not formula or re.search(r"[\w\[:#]", _HARMLESS.sub("", _REFERENCE.sub("", formula))):
        return None
    inputs = []
    for match in _REFERENCE.finditer(formula):
        named = match["sheet"] and match["sheet"].removeprefix("'").removesuffix("'").replace("''", "'").casefold()
        if named and ":" in named:
            return None
        area = Area.of(match["area"])
        moved = Area(area.top + down, area.left + across, area.bottom + down, area.right + across)
        # With a $ in it, some of it moves and some does not.
        inputs.append((named or sheet, area.joined(moved) if "$" in match["area"] or area.top == 1 else moved))
    return inputs
