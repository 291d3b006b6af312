"""HWPX, as it reads with every tracked change accepted."""

import re
from collections.abc import Iterator
from typing import ClassVar

from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import prose
from ..marks import blended
from ..model import damaged
from .drawing import chart
from .embedded import Enclosures
from .flow import Flow, labelled
from .hwp_styles import HangulStyles, Heading, is_line, level
from .hwpx_colours import HwpxColours
from .numbering import NumberedList
from .package import Node, Package, attribute, child, local

_SECTION = re.compile(r"Contents/section(\d+)\.xml")
_STYLES = "Contents/header.xml"
_MANIFEST = "Contents/content.hpf"
_LABELS = {
    "header": "header",
    "footer": "footer",
    "footNote": "footnote",
    "endNote": "endnote",
    "memo": "comment",
    "hiddenComment": "comment",
}


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft)
    package.refuse_if_encrypted()
    sections = sorted((int(found[1]), name) for name in package.names if (found := _SECTION.fullmatch(name)))
    if not sections:
        raise damaged("it has no sections")
    draft.title = package.title(_MANIFEST)
    flow = _Hwpx(package)
    for _, name in sections:
        section = package.xml(name)
        flow.colours.begin(section)
        draft.extend(flow.blocks(section))
    package.read_pasted_scans()


class _Hwpx(Flow):
    SKIPPED = frozenset({"linesegarray", "parameters", "shapeComment"})
    SYMBOLS: ClassVar = {"tab": "\t", "lineBreak": "\n", "nbSpace": " ", "fwSpace": " ", "hyphen": "-"}
    ENCLOSING = frozenset({"img", "ole"})

    def __init__(self, package: Package) -> None:
        self._package = package
        head = package.xml(_STYLES) if _STYLES in package else None
        self._styles = HangulStyles() if head is None else _styles(head)
        self.colours = HwpxColours(head)
        items = package.xml(_MANIFEST).iter("{*}item") if _MANIFEST in package else ()
        self._items = {item.get("id"): item.get("href", "") for item in items}
        self._deleting = False  # A deletion is a pair of markers, and can run over paragraphs and tables.

    def inline(self, node: Node, name: str, anchored: list[Element]) -> str:
        if name == "t":
            return self._characters(node, anchored)
        if name == "run":
            text = self._styles.marked(self.text(node, anchored), node.get("charPrIDRef", ""))
            return blended(text) if self.colours.is_unseen(node) else text
        if name in ("deleteBegin", "deleteEnd"):
            self._deleting = name == "deleteBegin"
        elif name in _LABELS:
            anchored += labelled(_LABELS[name], self.blocks(node))
        elif self._deleting:
            # The end marker may be inside, with live text after it.
            return "" if name in self.SYMBOLS else super().inline(node, name, anchored)
        elif name == "chart" and (part := attribute(node, "chartIDRef")) in self._package:
            anchored += chart(self._package.xml(part))
        else:
            return _control_text(node, name) or super().inline(node, name, anchored)
        return ""

    def enclosed(self, node: Node, name: str) -> list[Element]:
        part = self._items.get(node.get("binaryItemIDRef"), "")
        return [] if self._deleting else [Enclosures(self._package).at(part, is_picture=name == "img")]

    def styled(self, node: Node, text: str) -> Element:
        if (section := node.find("{*}run/{*}secPr")) is not None:
            self._styles.outline = section.get("outlineShapeIDRef", "1")
        if self._deleting and not text:
            return prose("")  # A deleted paragraph takes no number.
        label, heading = self._styles.describe(node.get("paraPrIDRef", ""))
        return prose(text and f"{label} {text}".lstrip(), heading=heading)

    def _characters(self, node: Node, anchored: list[Element]) -> str:
        parts = ["" if self._deleting else node.text or ""]
        for mark in node:
            parts += [self.inline(mark, local(mark.tag), anchored), "" if self._deleting else mark.tail or ""]
        return "".join(parts)

    def table(self, node: Node) -> Iterator[Element]:
        yield from self.blocks(node.iterchildren("{*}caption"))
        yield from super().table(node)

    def find(self, parent: Node, names: frozenset[str] | set[str]) -> Iterator[Node]:
        return (node for node in parent if local(node.tag) in names)

    def content(self, node: Node, name: str) -> Node:
        return node[:1] if name == "switch" else node  # The same object for new and for old programs.

    def column(self, cell: Node) -> int:
        return min(int(attribute(child(cell, "cellAddr"), "colAddr", "0")), 1024)

    def span(self, cell: Node) -> int:
        return min(int(attribute(child(cell, "cellSpan"), "colSpan", "1")), 1024)

    def height(self, cell: Node) -> int:
        return int(attribute(child(cell, "cellSpan"), "rowSpan", "1"))


def _styles(head: Node) -> HangulStyles:
    def having(tag: str) -> Iterator[tuple[str, Node]]:
        return ((mark.getparent().get("id", ""), mark) for mark in head.iterfind(f".//{{*}}charPr/{{*}}{tag}"))

    styles = HangulStyles(
        struck={style for style, line in having("strikeout") if is_line(line.get("shape", "NONE"))},
        raised=set(dict(having("supscript"))),
        lowered=set(dict(having("subscript"))),
    )
    for style in head.iter("{*}paraPr"):
        if (mark := next(style.iter("{*}heading"), None)) is not None:
            styles.headings[style.get("id")] = Heading(mark.get("type"), mark.get("idRef"), int(mark.get("level", 0)))
    for numbering in head.iter("{*}numbering"):
        forms = {int(form.get("level", 1)) - 1: form for form in numbering.iter("{*}paraHead")}
        styles.lists[numbering.get("id")] = NumberedList(
            {
                at: level(form.text or "", at, form.get("numFormat", ""), int(form.get("start", 1)))
                for at, form in forms.items()
            }
        )
    return styles


def _control_text(node: Node, name: str) -> str:
    if name in ("script", "mainText", "text"):  # An equation, text with a reading above it, or an input box.
        return f" {node.text} " if name == "script" and node.text else node.text or ""
    if name == "comboBox":
        items = [item.get("displayText") or item.get("value") for item in node.iter("{*}listItem")]
        return f" {node.get('selectedValue') or next(iter(items), '')} "
    if name == "autoNum" and node.get("numType") in ("PICTURE", "TABLE", "EQUATION"):
        return str(node.get("num", ""))
    if name in ("checkBtn", "radioBtn"):
        return f"{'☑' if node.get('value') == 'CHECKED' else '☐'} {node.get('caption', '')} "
    return str(node.get("composeText") or node.get("text") or "") if name in ("compose", "textart") else ""
