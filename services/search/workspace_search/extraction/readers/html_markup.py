"""Reduces a web page to headings, paragraphs and preformatted rows that hold all the text a reader sees."""

import re

from lxml import etree

from ..draft import one_line, row_text
from ..model import damaged
from .flow import raised
from .package import Node

KEPT = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "pre", "br"})
BLOCKS = KEPT | {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "html", "legend", "li", "main", "nav",
    "ol", "p", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_UNSEEN = ("title", "script", "style", "template", "del", "rt", "rp", "xml", "datalist", "ix:header")
# End tags after which the parser reads no more, and control characters, which lxml refuses to store.
_TROUBLE = re.compile(
    r"</(?:body|html)\s*>|<\?xml[^>]*>"
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|&#x0*(?:[0-8bcef]|1[\da-f]);",
    re.IGNORECASE | re.ASCII,
)
_EMPTY_RAW_TEXT = re.compile(r"<(?:script|style|title|textarea|iframe)\b[^<>]*/>", re.IGNORECASE | re.ASCII)


def parse_markup(markup: str) -> Node:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(_EMPTY_RAW_TEXT.sub("", _TROUBLE.sub(" ", markup)).encode(errors="replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise damaged("its markup is nested too deeply")
    return etree.Element("html") if root is None else root


def simplify(root: Node) -> None:
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    for node in list(root.iter("input", "select", "img", "sup", "s", "strike", "button", "label", "textarea", "text")):
        _spell_out(node)
    for items in root.iter("ol"):
        _number(items)
    etree.strip_tags(root, *{node.tag for node in root.iter() if isinstance(node.tag, str)} - BLOCKS)
    # Inner tables first, so that an outer one finds them done.
    for table in reversed(list(root.iter("table"))):
        _as_rows(table)


def plain_text(node: Node) -> str:
    """With a line for each block. Not recursive, since unclosed tags nest a page a thousand deep."""
    parts, preformatted = [], 0
    for event, each in etree.iterwalk(node, events=("start", "end")):
        preformatted += (each.tag == "pre") * (1 if event == "start" else -1)
        text = (each.text if event == "start" else None if each is node else each.tail) or ""
        parts.append((text if preformatted else one_line(text)).strip("\n"))
    return "\n".join(filter(None, parts))


def _spell_out(node: Node) -> None:
    """Put what a control, a picture or a style shows into the text."""
    text = "".join(node.itertext())
    if node.tag == "sup":
        shown = raised(text)
    elif node.tag in ("s", "strike"):
        shown = f"~~{text}~~" if text.strip() else text
    elif node.tag == "select":
        chosen = node.xpath(".//option[@selected]") or node.xpath("(.//option)[1]")
        shown = f" {' '.join(option.text or '' for option in chosen)} "
    elif node.tag == "input":
        shown = f" {_input_text(node)} "
    else:
        node.text, node.tail = f" {node.get('alt', '')} {node.text or ''}", f" {node.tail or ''}"
        return
    if not any(each.tag in BLOCKS for each in node.iter()):
        node.clear(keep_tail=True)
        node.text = shown


def _input_text(node: Node) -> str:
    kind = node.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return "☐" if node.get("checked") is None else "☑"
    return "" if kind in ("hidden", "password") else str(node.get("value", ""))


def _number(items: Node) -> None:
    for number, item in enumerate(items.iterchildren("li"), _count(items, "start")):
        first = item[0] if len(item) and item[0].tag in ("p", "div") and not (item.text or "").strip() else item
        first.text = f"{number}. {first.text or ''}"


def _count(node: Node, name: str) -> int:
    value = node.get(name, "").strip()
    return int(value) if re.fullmatch(r"[0-9]{1,3}", value) else 1


def _as_rows(table: Node) -> None:
    """A table that lays out a page, or has text outside its cells, stays as blocks."""
    rows = [list(row.iterchildren("td", "th")) for row in table.iter("tr")]
    if next(table.iterdescendants("table", "pre", "h1", "h2"), None) is not None or max(map(len, rows), default=0) < 2:
        return
    lines = [plain_text(caption) for caption in table.iter("caption")]
    covered: dict[int, int] = {}  # For each column, the last row that a cell above reaches down to.
    for index, row in enumerate(rows):
        cells: list[str] = []
        for cell in row:
            while covered.get(len(cells), -1) >= index:
                cells.append("")
            width = _count(cell, "colspan")
            covered |= dict.fromkeys(range(len(cells), len(cells) + width), index + _count(cell, "rowspan") - 1)
            cells += [one_line(" ".join(cell.itertext()))] + [""] * (width - 1)
        lines.append(row_text(cells))
    text = "\n".join(filter(None, lines))
    if letters(text.replace("|", "")) >= letters("".join(table.itertext()).replace("|", "")):
        table.clear(keep_tail=True)
        table.tag, table.text = "pre", text


def letters(text: str) -> int:
    return sum(map(len, text.split()))
