"""Writes what a page's styles show into its text: marks for struck, raised and hidden text."""

import re
from collections.abc import Callable

from lxml import etree

from ..marks import blended, hidden, lowered, raised, struck
from .html_rows import BLOCKS, is_box, make_rows
from .html_styles import Style
from .package import Node

# Stands in the markup for a table or a picture, with its number. The page's own are removed.
PLACEHOLDER = "\ufdd0"
HIDDEN_ATTRIBUTE = "data-hidden-row"
_LENGTH = re.compile(r"(?<![-\d.])0*\.?0*[1-9]")


def apply_styles(root: Node, styles: dict[Node, Style], blending: set[Node]) -> None:
    """`blending` are the elements whose own text has the colour of its background."""
    for node in root.xpath("//*[@hidden or self::s or self::strike or self::del or self::sup or self::sub]"):
        styles.setdefault(node, {})
    # The page itself may be hidden until its scripts have run.
    styles = {node: style for node, style in styles.items() if node.tag not in ("html", "head")}
    for node, style in styles.items():
        _add_content(node, style)
    for node, style in styles.items():
        if (shift := _shift(node, style)) and (slots := _slots(node)):
            setattr(*slots[0], shift(getattr(*slots[0])))
    enclose([node for node, style in styles.items() if _is_struck(node, style)], struck)
    # Marked and not dropped, since a page hides the tabs and answers that a click shows.
    unseen = [node for node, style in styles.items() if _is_hidden(node, style)]
    _mark_blending(blending, set(unseen))
    enclose([node for node in unseen if node.tag != "tr"], hidden)
    for row in (node for node in unseen if node.tag == "tr"):
        row.set(HIDDEN_ATTRIBUTE, "")
    _lay_out(root, styles)


def _mark_blending(nodes: set[Node], already_hidden: set[Node]) -> None:
    for node in nodes:
        if already_hidden.isdisjoint([node, *node.iterancestors()]):
            for owner, slot in [(node, "text"), *((each, "tail") for each in node)]:
                text = getattr(owner, slot) or ""
                if (words := text.strip()) and PLACEHOLDER not in text:
                    setattr(owner, slot, text.replace(words, blended(words), 1))


def _lay_out(root: Node, styles: dict[Node, Style]) -> None:
    for node, style in styles.items():
        if node.tag not in BLOCKS and _stands_apart(style):
            node.text, node.tail = f" {node.text or ''}", f" {node.tail or ''}"
    if root.xpath("//link[contains(@rel, 'stylesheet')] | //script[@src]"):
        _separate_numbers(root)
    make_rows(root, styles)
    for node, style in styles.items():
        if node.tag not in BLOCKS and style.get("display") in ("block", "flex", "grid", "list-item"):
            node.tag = "div"


def _add_content(node: Node, style: Style) -> None:
    if before := style.get("::before"):
        node.text = before + (node.text or "")
    if after := style.get("::after"):
        etree.SubElement(node, "span").text = after


def _shift(node: Node, style: Style) -> Callable[[str], str] | None:
    if node.tag in BLOCKS:
        return None
    alignment = style.get("vertical-align", "")
    is_lifted = style.get("position") == "relative" and style.get("top", "").startswith("-")
    is_aligned_up = re.match(r"top|text-top|0?\.?[1-9]", alignment) and not is_box(style)
    if node.tag == "sup" or is_lifted or alignment == "super" or is_aligned_up:
        return raised
    return lowered if node.tag == "sub" or alignment == "sub" else None


def _is_struck(node: Node, style: Style) -> bool:
    usual = "line-through" if node.tag in ("s", "strike", "del") else ""
    return "line-through" in style.get("text-decoration", usual)


def _is_hidden(node: Node, style: Style) -> bool:
    is_unseen = style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse")
    return node.tag != "body" and (is_unseen or node.get("hidden") is not None)


def _slots(node: Node) -> list[tuple[Node, str]]:
    """Where an element's text is kept, in order."""
    walk = etree.iterwalk(node, events=("start", "end"))
    slots = [(each, "text" if event == "start" else "tail") for event, each in walk][:-1]
    return [slot for slot in slots if (getattr(*slot) or "").strip() and PLACEHOLDER not in getattr(*slot)]


def enclose(nodes: list[Node], mark: Callable[[str], str]) -> None:
    """Marks the text of the outermost of these. Each cell and paragraph gets a mark of its own."""
    marked = set(nodes)
    opening, closing = mark("\0").split("\0")
    for node in nodes:
        if not marked.isdisjoint(node.iterancestors()) or not (slots := _slots(node)):
            continue
        has_blocks = next(node.iterdescendants(*BLOCKS), None) is not None
        for first, last in zip(slots, slots, strict=True) if has_blocks else [(slots[0], slots[-1])]:
            setattr(*first, re.sub(r"^\s*", rf"\g<0>{opening}", getattr(*first), count=1))
            text = getattr(*last)
            setattr(*last, text.rstrip() + closing + text[len(text.rstrip()) :])


def _stands_apart(style: Style) -> bool:
    for name, value in style.items():
        if name.startswith(("margin", "padding")) and not name.endswith(("-top", "-bottom")):
            sides = value.split()
            if _LENGTH.search(" ".join(sides[1::2] or sides)):
                return True
    return is_box(style) or style.get("position") in ("absolute", "fixed")


def _separate_numbers(root: Node) -> None:
    """Without the page's style sheet, two elements with a number each must not be taken for one number."""
    for node in root.xpath("//*[@class or ../@class]"):
        before = node.getprevious()
        is_beside = before is not None and not before.tail and node.tag not in BLOCKS
        if is_beside and "".join(node.itertext())[:1].isdigit():
            before.tail = " " if "".join(before.itertext())[-1:].isdigit() else None
