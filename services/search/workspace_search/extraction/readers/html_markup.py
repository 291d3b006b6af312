"""Reduces a web page to headings, paragraphs and preformatted rows that hold all the text a reader sees."""

import re

from lxml import etree

from ..draft import one_line
from ..elements import row_text
from ..marks import raised
from ..model import damaged
from .docx_styles import spell_number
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
_STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.IGNORECASE | re.ASCII)
_HIDDEN = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE | re.ASCII)
_NUMERALS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def parse_markup(markup: str) -> Node:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(_EMPTY_RAW_TEXT.sub("", _TROUBLE.sub(" ", markup)).encode(errors="replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise damaged("its markup is nested too deeply")
    return etree.Element("html") if root is None else root


def simplify(root: Node) -> None:
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    styled = root.xpath("*/descendant::*[@style or @hidden or self::s or self::strike]")
    _enclose([node for node in styled if _is_struck(node)], "~~", "~~")
    # Marked and not dropped, since a page hides the tabs and answers that a click shows.
    _enclose([node for node in styled if _is_hidden(node)], "[hidden: ", "]")
    for node in list(root.iter("input", "select", "img", "sup", "button", "label", "textarea", "text")):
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


def _is_struck(node: Node) -> bool:
    return node.tag in ("s", "strike") or bool(_STRUCK.search(node.get("style", "")))


def _is_hidden(node: Node) -> bool:
    return node.get("hidden") is not None or bool(_HIDDEN.search(node.get("style", "")))


def _enclose(nodes: list[Node], opening: str, closing: str) -> None:
    """Puts marks around the text of the outermost of these, and leaves their cells and paragraphs in place."""
    marked = set(nodes)
    for node in nodes:
        if not marked.isdisjoint(node.iterancestors()):
            continue
        walk = etree.iterwalk(node, events=("start", "end"))
        slots = [(each, "text" if event == "start" else "tail") for event, each in walk][:-1]
        if filled := [slot for slot in slots if (getattr(*slot) or "").strip()]:
            setattr(*filled[0], opening + getattr(*filled[0]))
            setattr(*filled[-1], getattr(*filled[-1]) + closing)


def _spell_out(node: Node) -> None:
    """Put what a control, a picture or a style shows into the text."""
    text = "".join(node.itertext())
    if node.tag == "sup":
        shown = raised(text)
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
    entries = list(items.iterchildren("li"))
    step = 1 if items.get("reversed") is None else -1
    number = _ordinal(items, "start", 1 if step > 0 else len(entries))
    for item in entries:
        number = _ordinal(item, "value", number)
        label = spell_number(number, _NUMERALS.get(item.get("type") or items.get("type"), ""))
        first = item[0] if len(item) and item[0].tag in ("p", "div") and not (item.text or "").strip() else item
        first.text = f"{label}. {first.text or ''}"
        number += step


def _ordinal(node: Node, name: str, default: int) -> int:
    found = re.match(r"\s*([-+]?[0-9]{1,9})", node.get(name, ""))
    return int(found[1]) if found else default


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
