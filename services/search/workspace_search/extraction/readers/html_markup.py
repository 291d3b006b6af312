"""Reduces a web page to headings, paragraphs and preformatted rows that hold all the text a reader sees."""

import base64
import contextlib
import re
from collections.abc import Iterable
from functools import partial

from lxml import etree
from unstructured.documents.elements import Element

from ..draft import Draft, one_line
from ..elements import CellTable, Enclosed, Merge, Row, prose
from ..marks import hidden, joined, unread
from ..model import damaged
from . import read_picture
from .html_colours import blending_elements
from .html_looks import HIDDEN_ATTRIBUTE, PLACEHOLDER, apply_styles, enclose
from .html_rows import BLOCKS, HEADINGS
from .html_styles import styles_of
from .numbering import BY_FIRST_NUMERAL, spell_number
from .package import Node

KEPT = HEADINGS | {"pre", "br"}
PLACED = re.compile(rf"{PLACEHOLDER}(\d+){PLACEHOLDER}")
_UNSEEN = ("title", "script", "style", "template", "rt", "rp", "xml", "datalist", "ix:header")
# End tags after which the parser reads no more, and control characters, which lxml refuses to store.
_TROUBLE = re.compile(
    r"</(?:body|html)\s*>|<\?xml[^>]*>"
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\ufdd0\ufffe\uffff]|&#x0*fdd0|&#0*64976|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|&#x0*(?:[0-8bcef]|1[\da-f]);",
    re.IGNORECASE | re.ASCII,
)
_EMPTY_RAW_TEXT = re.compile(r"<(?:script|style|title|textarea|iframe)\b[^<>]*/>", re.IGNORECASE | re.ASCII)
_ICON_PIXELS = 64


def parse_markup(markup: str) -> Node:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(_EMPTY_RAW_TEXT.sub("", _TROUBLE.sub(" ", markup)).encode(errors="replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise damaged("its markup is nested too deeply")
    return etree.Element("html") if root is None else root


def links_to_sheets(root: Node) -> bool:
    return bool(root.xpath("//link[contains(@rel, 'stylesheet')][not(contains(@href, 'font'))]"))


def simplify(root: Node, sheets: list[str], draft: Draft) -> list[list[Element]]:
    """Returns what each placeholder stands for."""
    styles, aside = styles_of(root, sheets), list[list[Element]]()
    imports = any("@import" in sheet for sheet in [*sheets, *root.xpath("//style/text()")])
    is_restyled = imports or root.xpath("//script[@src]") or (not sheets and links_to_sheets(root))
    blending = set() if is_restyled else blending_elements(root, styles)
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    for node in list(root.iter("img", "iframe", "embed", "object", "canvas")):
        if (picture := _picture(node, draft)) is not None:
            node.attrib.pop("alt", None)
            node.insert(0, etree.Element("pre"))
            _set_aside(node[0], [picture], aside)
            node[0].tag = "span"
    for node in list(root.iter("input", "select", "img", "button", "label", "textarea", "text")):
        _spell_out(node)
    for items in root.iter("ol"):
        _number(items)
    apply_styles(root, styles, blending)
    etree.strip_tags(root, *{node.tag for node in root.iter() if isinstance(node.tag, str)} - BLOCKS)
    # Inner tables first, so that an outer one finds them done.
    for node in reversed(list(root.iter("table"))):
        if elements := _as_rows(node, aside):
            _set_aside(node, elements, aside)
    return aside


def plain_text(node: Node) -> str:
    """With a line for each block. Not recursive, since unclosed tags nest a page a thousand deep."""
    parts, preformatted = [], 0
    for event, each in etree.iterwalk(node, events=("start", "end")):
        preformatted += (each.tag == "pre") * (1 if event == "start" else -1)
        text = (each.text if event == "start" else None if each is node else each.tail) or ""
        parts.append((text if preformatted else one_line(text)).strip("\n"))
    return "\n".join(filter(None, parts))


def _set_aside(node: Node, elements: list[Element], aside: list[list[Element]]) -> None:
    node.clear(keep_tail=True)
    node.tag, node.text = "pre", f"{PLACEHOLDER}{len(aside)}{PLACEHOLDER}"
    aside.append(elements)


def _picture(node: Node, draft: Draft) -> Element | None:
    source = node.get("src", "")
    if node.tag != "img":
        return prose(unread(f"embedded content ({node.tag})"))
    if source.startswith("data:") and ";base64," in source and "svg" not in source[:30]:
        with contextlib.suppress(ValueError):
            return Enclosed(partial(read_picture, base64.b64decode(source.partition(",")[2] + "=="), draft))
    is_icon = min(_ordinal(node, "width", 9999), _ordinal(node, "height", 9999)) <= _ICON_PIXELS
    # A mail's own pictures are read after its text, and an empty description says that a picture is an ornament.
    is_passed_over = is_icon or source.startswith("cid:") or node.get("alt") == ""
    return None if is_passed_over else prose(unread(one_line(f"a picture {node.get('alt', '')}")))


def _spell_out(node: Node) -> None:
    """Put what a control, a picture or a style shows into the text."""
    if node.tag == "select":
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
        label = spell_number(number, BY_FIRST_NUMERAL.get(item.get("type") or items.get("type"), ""))
        first = item[0] if len(item) and item[0].tag in ("p", "div") and not (item.text or "").strip() else item
        first.text = f"{label}. {first.text or ''}"
        number += step


def _ordinal(node: Node, name: str, default: int) -> int:
    found = re.match(r"\s*([-+]?[0-9]{1,9})", node.get(name, ""))
    return int(found[1]) if found else default


def _count(node: Node, name: str) -> int:
    value = node.get(name, "").strip()
    return max(1, int(value)) if re.fullmatch(r"[0-9]{1,3}", value) else 1


def _as_rows(node: Node, aside: list[list[Element]]) -> list[Element]:
    """Nothing for a table that lays out a page, or has text outside its cells. It stays as blocks."""
    rows = {row: list(row.iterchildren("td", "th")) for row in node.iter("tr")}
    if (
        next(node.iterdescendants("table", "pre", "h1", "h2"), None) is not None
        or max(map(len, rows.values()), default=0) < 2
    ):
        return _as_blocks(rows)
    captions = list(node.iter("caption"))
    parts = [*captions, *(cell for cells in rows.values() for cell in cells)]
    if sum(letters("".join(part.itertext())) for part in parts) < letters("".join(node.itertext())):
        return _as_blocks(rows)
    covered: dict[int, int] = {}  # For each column, the last row that a cell above reaches down to.
    found, merged = [], []
    for number, row in enumerate(rows, 1):
        cells: list[str] = []
        for cell in rows[row]:
            while covered.get(len(cells), 0) >= number:
                cells.append("")
            merge = Merge(
                number, len(cells), number + _count(cell, "rowspan") - 1, len(cells) + _count(cell, "colspan") - 1
            )
            if merge.bottom > number or merge.right > merge.left:
                merged.append(merge)
                covered |= dict.fromkeys(range(merge.left, merge.right + 1), merge.bottom)
            cells += [joined(one_line(PLACED.sub(" ", " ".join(cell.itertext()))))] + [""] * (merge.right - merge.left)
        found.append(Row(number, cells, row.get(HIDDEN_ATTRIBUTE) is not None))
    pictures = [each for number in PLACED.findall("".join(node.itertext())) for each in aside[int(number)]]
    return [*(prose(PLACED.sub("", plain_text(caption))) for caption in captions), CellTable(found, merged), *pictures]


def _as_blocks(rows: Iterable[Node]) -> list[Element]:
    for row in rows:
        if row.attrib.pop(HIDDEN_ATTRIBUTE, None) is not None:
            enclose([row], hidden)
    return []


def letters(text: str) -> int:
    return sum(map(len, text.split()))
