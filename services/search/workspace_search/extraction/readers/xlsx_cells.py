"""The cells of an Excel workbook, as they are displayed."""

import functools
import re

from ..elements import Merge
from ..marks import joined, raised, struck, uncalculated
from ..model import damaged
from .grid import Grid
from .number_format import BUILT_IN, format_number
from .package import Link, Node, Package, attribute, child, local

ON = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_DIGITS = "0123456789"


class Cells:
    def __init__(self, package: Package, book: Node, links: dict[str, Link]) -> None:
        from_1904 = attribute(child(book, "workbookPr"), "date1904") in ON
        self._format = functools.partial(format_number, from_1904=from_1904)
        # Programs that write workbooks do not calculate them. They store 0, and ask Excel to do it on opening.
        settings = child(book, "calcPr")
        self._calculated = settings is not None and settings.get("fullCalcOnLoad") not in ON
        self._strings = [
            rich_text(item) for part in package.linked(links, "sharedStrings") for item in package.stream(part, "si")
        ]
        self._formats: dict[str, str] = {}
        self._struck: set[str] = set()
        self.striking_rules: set[str] = set()
        for styles in map(package.xml, package.linked(links, "styles")):
            self._learn(styles)

    def _learn(self, styles: Node) -> None:
        custom = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = BUILT_IN | {int(each.get("numFmtId")): each.get("formatCode", "") for each in custom}
        fonts = {str(number) for number, font in enumerate(styles.iterfind("{*}fonts/{*}font")) if _is_struck(font)}
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            if style.get("fontId") in fonts:
                self._struck.add(str(index))
            self._formats[str(index)] = codes.get(int(style.get("numFmtId", 0)), "")
        rules = enumerate(styles.iterfind("{*}dxfs/{*}dxf"))
        self.striking_rules = {str(number) for number, rule in rules if _is_struck(child(rule, "font"))}

    def add_row(self, row: Node, grid: Grid) -> None:
        column, cells, numbers, value_tag = 0, [], {}, f"{row.tag[:-3]}v"
        for cell in row:
            reference = cell.get("r")
            column = _column(reference.rstrip(_DIGITS)) if reference else column + 1
            if not (parts := len(cell)):
                continue
            # Nearly every cell holds a value and nothing else.
            first = cell[0]
            stored = first.text if parts == 1 and first.tag == value_tag else None
            kind = cell.get("t")
            if stored and kind is None:
                text, numbers[column] = self._format(stored, self._formats.get(cell.get("s", "0"), "")), stored
            elif stored and kind == "s":
                text = self._text(stored, kind)
            else:
                text, numbers[column] = self._shown(cell)
            # Runs that mark their own strikes overrule the cell's font.
            if self._struck and cell.get("s") in self._struck and text.count("~~") < 2:
                text = struck(text)
            cells.append((column, text))
        hidden = row.get("hidden") in ON or row.get("ht") == "0"
        grid.add_row(cells, number=int(row.get("r", 0)), hidden=hidden, stored=numbers)

    def _shown(self, cell: Node) -> tuple[str, str]:
        """The text, and the stored value if that is a number."""
        stored = formula = None
        for part in cell:
            name = local(part.tag)
            if name == "v":
                stored = part.text
            elif name == "is":
                return rich_text(part), ""
            elif name == "f":
                formula = part.text or ""
        kind = cell.get("t", "n")
        if formula is not None and self._is_missing(stored, kind):
            return uncalculated(formula), ""
        if stored is None:
            return "", ""
        if kind == "n":
            return self._format(stored, self._formats.get(cell.get("s", "0"), "")), stored
        return self._text(stored, kind), ""

    def _is_missing(self, result: str | None, kind: str) -> bool:
        if self._calculated:
            return result is None and kind != "str"
        return result in (None, "0", "0.0")

    def _text(self, stored: str, kind: str) -> str:
        if kind == "s":
            try:
                return self._strings[int(stored)]
            except IndexError:
                raise damaged("a cell refers to text that is missing") from None
        if kind == "b":
            return "TRUE" if stored in ON else "FALSE"
        return stored.removesuffix("Z").removesuffix("T00:00:00") if kind == "d" else unescape(stored)


def merge_of(reference: str) -> list[Merge]:
    found = re.fullmatch(r"([A-Z]+)(\d+):([A-Z]+)(\d+)", reference.replace("$", "").upper())
    return [Merge(int(found[2]), _column(found[1]), int(found[4]), _column(found[3]))] if found else []


def rich_text(node: Node) -> str:
    """Without `rPh`, the pronunciation guide that Japanese Excel stores beside a name."""
    if len(node) == 1 and not len(node[0]):
        return unescape(node[0].text or "")
    return joined("".join(_run_text(text) for text in node.iter("{*}t") if local(text.getparent().tag) != "rPh"))


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


@functools.cache
def _column(letters: str) -> int:
    return functools.reduce(lambda number, letter: number * 26 + ord(letter) - 64, letters.upper(), 0)


def _is_struck(font: Node | None) -> bool:
    line = child(font, "strike")
    return line is not None and line.get("val", "1") in ON


def _run_text(node: Node) -> str:
    text, font = unescape(node.text or ""), node.getprevious()
    if attribute(child(font, "vertAlign"), "val") == "superscript":
        text = raised(text)
    return struck(text) if _is_struck(font) else text
