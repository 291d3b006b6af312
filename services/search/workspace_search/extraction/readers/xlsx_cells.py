"""The cells of an Excel workbook, as they are displayed."""

import functools
import re

from ..elements import Merge
from ..marks import blended, hidden, joined, raised, struck, uncalculated
from ..model import damaged
from .colours import UNTOLD, blends
from .grid import Grid
from .number_format import BUILT_IN, format_number
from .package import Link, Node, Package, attribute, child, local
from .xlsx_colours import Palette

ON = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_COLOUR_CODE = re.compile(r"\[(?:black|blue|cyan|green|magenta|red|yellow|color ?\d+)\]", re.I)
_DIGITS = "0123456789"


class Cells:
    def __init__(self, package: Package, book: Node, links: dict[str, Link]) -> None:
        from_1904 = attribute(child(book, "workbookPr"), "date1904") in ON
        self._format = functools.partial(format_number, from_1904=from_1904)
        # Programs that write workbooks do not calculate them. They store 0, and ask Excel to do it on opening.
        settings = child(book, "calcPr")
        self._calculated = settings is not None and settings.get("fullCalcOnLoad") not in ON
        self._formats: dict[str, str] = {}
        self._struck: set[str] = set()
        self.striking_rules: set[str] = set()
        self.hiding_rules: set[str] = set()
        self._palette: Palette | None = None
        self._colours: dict[str, tuple[str, str]] = {}  # Each style's ink and ground.
        self._blending: set[str] = set()
        for styles in map(package.xml, package.linked(links, "styles")):
            self._learn(styles)
            self._learn_colours(styles, next(map(package.xml, package.linked(links, "theme")), None))
        self._strings: list[str] = []
        self._coloured_strings: dict[str, list[tuple[str, str]]] = {}
        for part in package.linked(links, "sharedStrings"):
            for item in package.stream(part, "si"):
                if len(item) and len(item[0]) and (runs := self._coloured_runs(item)):
                    self._coloured_strings[str(len(self._strings))] = runs
                self._strings.append(rich_text(item))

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

    def _learn_colours(self, styles: Node, theme: Node | None) -> None:
        palette = self._palette = Palette(styles, theme)
        inks = {str(number): palette.ink(font) for number, font in enumerate(styles.iterfind("{*}fonts/{*}font"))}
        fills = {str(number): palette.ground(fill) for number, fill in enumerate(styles.iterfind("{*}fills/{*}fill"))}
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            ink, ground = inks.get(style.get("fontId", "0"), UNTOLD), fills.get(style.get("fillId", "0"), UNTOLD)
            self._colours[str(index)] = ink, ground
            if blends(ink, [ground]) and not _COLOUR_CODE.search(self._formats[str(index)]):
                self._blending.add(str(index))
        rules = enumerate(styles.iterfind("{*}dxfs/{*}dxf"))
        self.hiding_rules = {str(number) for number, rule in rules if palette.rule_hides(rule)}

    def _coloured_runs(self, item: Node | None) -> list[tuple[str, str]]:
        """Each run's text, and its ink unless that is the cell's."""
        texts = [] if item is None else item.findall("{*}r/{*}t")
        if self._palette is None:
            return []
        fonts = [text.getprevious() for text in texts]
        return [
            (_run_text(text), "" if font is None else self._palette.ink(font))
            for text, font in zip(texts, fonts, strict=True)
        ]

    def _as_seen(self, cell: Node, text: str) -> str:
        """With marks on what has the colour of the cell's fill."""
        style, kind = cell.get("s", "0"), cell.get("t")
        runs = (
            self._coloured_strings.get(cell.findtext("{*}v")) if kind == "s" else self._coloured_runs(child(cell, "is"))
        )
        if not runs:
            return hidden(text) if style in self._blending else text
        ink, ground = self._colours.get(style, (UNTOLD, UNTOLD))
        seen = [blended(run) if blends(own or ink, [ground]) else run for run, own in runs]
        return text if seen == [run for run, _ in runs] else joined("".join(seen))

    def add_row(self, row: Node, grid: Grid) -> None:
        column, cells, numbers, value_tag = 0, [], {}, f"{row.tag[:-3]}v"
        blending: dict[int, str] = {}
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
            may_have_runs = stored in self._coloured_strings if kind == "s" else len(first) and len(first[0])
            if (may_have_runs or cell.get("s", "0") in self._blending) and (seen := self._as_seen(cell, text)) != text:
                blending[column] = seen
        is_hidden = row.get("hidden") in ON or row.get("ht") == "0"
        grid.add_row(cells, number=int(row.get("r", 0)), hidden=is_hidden, stored=numbers, blending=blending)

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
