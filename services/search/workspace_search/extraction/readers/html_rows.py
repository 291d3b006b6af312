"""Turns what a page sets side by side, with flex, grid or floats, into the rows of a table."""

import re

from lxml import etree

from ..marks import is_amount
from .html_styles import Style
from .package import Node

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | {
    "address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "dialog", "div",
    "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "html", "legend", "li", "main",
    "nav", "ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_TABLE_PARTS = frozenset({"html", "table", "thead", "tbody", "tfoot", "tr"})
_CELLS = ("td", "th")
_CELL_CHARACTERS = 200
_NO_STYLE: Style = {}
_ONE_TRACK = re.compile(r"(?:minmax|calc|fit-content)\([^()]*\)")


def is_box(style: Style) -> bool:
    return style.get("float") in ("left", "right") or style.get("display", "").startswith(("inline-", "table-cell"))


def make_rows(root: Node, styles: dict[Node, Style]) -> None:
    """Short boxes that stand side by side become the cells of a table."""
    parents = dict.fromkeys([*styles, *(node.getparent() for node, style in styles.items() if is_box(style))])
    made: set[Node] = set()
    for node in [each for each in root.iter() if each in parents and each.tag not in _TABLE_PARTS]:
        width = _columns(node, styles)
        items = _items(node) if width else []
        rows = _rows(items, width, styles)
        is_in_cell = node.tag in _CELLS or next(node.iterancestors(*_CELLS), None) is not None
        if not rows:
            for item in items:
                item.tag = item.tag if item.tag in BLOCKS else "div"
        elif is_in_cell or node.tag == "body":
            _fill(node, rows, "div", "span")
        elif (before := node.getprevious()) in made and not (before.tail or "").strip():
            _fill(before, rows, "tr", "td")
            before.tail = node.tail
            node.getparent().remove(node)
        else:
            _fill(node, rows, "tr", "td")
            node.tag = "table"
            made.add(node)


def _rows(items: list[Node], width: int, styles: dict[Node, Style]) -> list[list[Node]]:
    if len(items) < 2 or width < 2:
        return []
    if stacked := _stacked(items):
        return stacked
    fits = all(_fits_a_cell(item, styles) for item in items)
    return [items[start : start + width] for start in range(0, len(items), width)] if fits else []


def _fill(parent: Node, rows: list[list[Node]], row_tag: str, cell_tag: str) -> None:
    for cells in rows:
        row = etree.SubElement(parent, row_tag)
        for cell in cells:
            cell.tag, cell.tail = cell_tag, " "
            row.append(cell)


def _columns(node: Node, styles: dict[Node, Style]) -> int:
    """0 if the element's children flow as usual."""
    style = styles.get(node, _NO_STYLE)
    display, many = style.get("display", ""), 2 * len(node) + 1
    if display.endswith("flex"):
        return 1 if "column" in style.get("flex-direction", style.get("flex-flow", "")) else many
    if display.endswith("grid"):
        tracks = re.sub(r"\[[^]]*\]", "", _ONE_TRACK.sub("x", style.get("grid-template-columns", "")))
        tracks = re.sub(r"repeat\( *(\d\d?) *,([^)]*)\)", lambda found: f"{found[2]} " * int(found[1]), tracks)
        return 1 if "repeat" in tracks else len(tracks.split()) or 1
    filled = [each for each in node if len(each) or (each.text or "").strip()]
    boxes = sum(is_box(styles.get(each, _NO_STYLE)) for each in filled)
    has_own_text = any((text or "").strip() for text in (node.text, *(each.tail for each in node)))
    is_row = display == "table-row" or (boxes > 1 and boxes == len(filled) and not has_own_text)
    return many if is_row else 0


def _items(node: Node) -> list[Node]:
    """Its children, with the text between them in elements of its own."""
    for owner, slot in [(node, "text"), *((each, "tail") for each in node)]:
        if (getattr(owner, slot) or "").strip():
            item = etree.Element("span")
            item.text = getattr(owner, slot)
            setattr(owner, slot, None)
            node.insert(0 if owner is node else node.index(owner) + 1, item)
    return list(node)


def _fits_a_cell(item: Node, styles: dict[Node, Style]) -> bool:
    if len(" ".join("".join(item.itertext()).split())) > _CELL_CHARACTERS:
        return False
    rows_inside = sum(len(each) > 1 and _columns(each, styles) > 1 for each in item.iterdescendants())
    return rows_inside < 2 and next(item.iter("table", "h1", "h2"), None) is None


def _lines(item: Node) -> list[Node]:
    """Its children, if it is a stack of plain paragraphs."""
    is_stack = len(item) > 1 and all(
        each.tag in ("p", "div", "li") and not len(each.xpath(".//p|.//div|.//table|.//span[2]")) for each in item
    )
    return list(item) if is_stack else []


def _stacked(items: list[Node]) -> list[list[Node]]:
    """A stack of labels beside a stack of amounts reads across."""
    stacks = list(map(_lines, items))
    if len({len(stack) for stack in stacks}) > 1 or not any(
        is_amount("".join(each.itertext()).strip()) for each in stacks[-1]
    ):
        return []
    return [list(row) for row in zip(*stacks, strict=True)]
