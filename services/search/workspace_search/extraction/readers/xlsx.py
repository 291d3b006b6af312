"""Excel workbooks, with every value as its cell displays it. Sheets are streamed a row at a time."""

import functools
import re
from collections.abc import Iterator

from ..draft import Block, Draft
from ..model import damaged
from .drawing import Shapes, graphics
from .flow import labelled, raised
from .grid import Grid
from .number_format import BUILT_IN, format_number
from .package import Link, Node, Package, attribute, child, link_id, local

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_HEADER_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[^&])')


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft)
    main = package.main_part("xl/workbook.xml")
    book, links = package.xml(main), package.links(main)
    cells = _Cells(package, links, from_1904=attribute(child(book, "workbookPr"), "date1904") in ("1", "true"))
    draft.title = package.title()
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        draft.place(f"sheet {_unescape(sheet.get('name', ''))}")
        if sheet.get("state", "visible") != "visible":
            draft.remark("hidden sheet")
        if (link := links.get(link_id(sheet))) is None:
            continue  # A macro module, which has a tab but no cells.
        grid, margins = Grid(draft), list[Block]()
        for node in package.stream(link.part, "row", "oddHeader", "oddFooter"):
            if (name := local(node.tag)) == "row":
                grid.add_row(cells.of_row(node))
            else:
                text = _HEADER_CODE.sub(" ", (node.text or "").replace("&&", "\0")).replace("\0", "&")
                margins += labelled(name[3:].lower(), [Block(text)] if re.search(r"\w", text) else [])
        grid.write()
        draft.extend([*_annotations(package, package.links(link.part)), *margins])
    package.read_pasted_scans()


class _Cells:
    def __init__(self, package: Package, links: dict[str, Link], *, from_1904: bool) -> None:
        self._from_1904 = from_1904
        self._strings = [
            _rich_text(item) for part in package.linked(links, "sharedStrings") for item in package.stream(part, "si")
        ]
        self._formats: dict[str, str] = {}
        self._struck: set[str] = set()
        for styles in map(package.xml, package.linked(links, "styles")):
            custom = styles.iterfind("{*}numFmts/{*}numFmt")
            codes = BUILT_IN | {int(each.get("numFmtId")): each.get("formatCode", "") for each in custom}
            lines = enumerate(child(font, "strike") for font in styles.iterfind("{*}fonts/{*}font"))
            struck = {str(font) for font, line in lines if line is not None and line.get("val") not in ("0", "false")}
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                if style.get("fontId") in struck:
                    self._struck.add(str(index))
                self._formats[str(index)] = codes.get(int(style.get("numFmtId", 0)), "")

    def of_row(self, row: Node) -> Iterator[tuple[int, str]]:
        column = 0
        for cell in row:
            reference = cell.get("r")
            column = _column(reference.rstrip("0123456789")) if reference else column + 1
            if len(cell):
                text = self._shown(cell)
                # Runs that mark their own strikes overrule the cell's font.
                struck = self._struck and text and cell.get("s") in self._struck and text.count("~~") < 2
                yield column, f"~~{text}~~" if struck else text

    def _shown(self, cell: Node) -> str:
        stored = formula = None
        for part in cell:
            name = local(part.tag)
            if name == "v":
                stored = part.text
            elif name == "is":
                return _rich_text(part)
            elif name == "f":
                formula = part.text or ""
        kind = cell.get("t", "n")
        if stored is None:
            # Programs that write workbooks do not calculate them. A blank would pass for an empty cell.
            return "" if formula is None or kind == "str" else f"[not calculated: ={formula}]"
        if kind == "n":
            return format_number(stored, self._formats.get(cell.get("s", "0"), ""), from_1904=self._from_1904)
        if kind == "s":
            if int(stored) >= len(self._strings):
                raise damaged("a cell refers to text that is missing")
            return self._strings[int(stored)]
        if kind == "b":
            return "TRUE" if stored in ("1", "true") else "FALSE"
        return str(stored.removesuffix("Z").removesuffix("T00:00:00")) if kind == "d" else _unescape(stored)


@functools.cache
def _column(letters: str) -> int:
    return functools.reduce(lambda number, letter: number * 26 + ord(letter) - 64, letters.upper(), 0)


def _rich_text(node: Node) -> str:
    """Without `rPh`, the pronunciation guide that Japanese Excel stores beside a name."""
    if len(node) == 1 and not len(node[0]):
        return _unescape(node[0].text or "")
    runs = (_run_text(text) for text in node.iter("{*}t") if local(text.getparent().tag) != "rPh")
    return "".join(runs).replace("~~~~", "")


def _run_text(node: Node) -> str:
    text, style = _unescape(node.text or ""), node.getprevious()
    if style is not None and text.strip():
        for setting in style.iterchildren("{*}strike", "{*}vertAlign"):
            if setting.get("val") == "superscript":
                text = raised(text)
            elif local(setting.tag) == "strike" and setting.get("val") not in ("0", "false"):
                text = f"~~{text}~~"
    return text


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _annotations(package: Package, links: dict[str, Link]) -> Iterator[Block]:
    threaded = set()
    for part in package.linked(links, "threadedComment"):
        for comment in package.xml(part).iterfind("{*}threadedComment"):
            threaded.add(comment.get("ref"))
            yield from labelled(f"comment {comment.get('ref')}", [Block(comment.findtext("{*}text") or "")])
    for part in package.linked(links, "comments"):
        for comment in package.xml(part).iter("{*}comment"):
            if comment.get("ref") not in threaded:  # A thread has a copy here, for old programs.
                yield from labelled(f"comment {comment.get('ref')}", [Block(_rich_text(comment))])
    for part in package.linked(links, "drawing"):
        yield from Shapes().blocks(package.xml(part))
        yield from graphics(package, package.links(part))
