"""HWPX, as it reads with every tracked change accepted."""

import re
from collections.abc import Iterator
from typing import ClassVar

from unstructured.documents.elements import Element

from ..draft import Draft
from ..marks import raised
from ..model import damaged
from .drawing import chart
from .flow import Flow, labelled
from .package import Node, Package, attribute, child, local, parse

_SECTION = re.compile(r"Contents/section(\d+)\.xml")
_STYLES = "Contents/header.xml"
_LABELS = {"header": "header", "footer": "footer", "footNote": "footnote", "endNote": "endnote", "memo": "comment"}


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft)
    package.refuse_if_encrypted()
    sections = sorted((int(found[1]), name) for name in package.names if (found := _SECTION.fullmatch(name)))
    if not sections:
        raise damaged("it has no sections")
    draft.title = package.title("Contents/content.hpf")
    flow = _Hwpx(package)
    for _, name in sections:
        draft.extend(flow.blocks(package.xml(name)))
    package.read_pasted_scans()


class _Hwpx(Flow):
    SKIPPED = frozenset({"linesegarray", "parameters", "shapeComment"})
    SYMBOLS: ClassVar = {"tab": "\t", "lineBreak": "\n", "nbSpace": " ", "fwSpace": " ", "hyphen": "-"}

    def __init__(self, package: Package) -> None:
        self._package = package
        self._superscript = _superscript_styles(package)
        self._deleting = False  # A deletion is a pair of markers, and can run over paragraphs and tables.

    def inline(self, node: Node, name: str, anchored: list[Element]) -> str:
        if name == "t":
            return self._characters(node, anchored)
        if name == "run" and node.get("charPrIDRef") in self._superscript:
            return raised(self.text(node, anchored))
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


def _superscript_styles(package: Package) -> set[str]:
    styles = package.read(_STYLES) if _STYLES in package else b""
    if b"supscript" not in styles:
        return set()
    return {mark.getparent().get("id", "") for mark in parse(styles).iter("{*}supscript")}


def _control_text(node: Node, name: str) -> str:
    if name in ("script", "mainText", "text"):  # An equation, text with a reading above it, or an input box.
        return f" {node.text} " if name == "script" and node.text else node.text or ""
    if name in ("checkBtn", "radioBtn"):
        return f"{'☑' if node.get('value') == 'CHECKED' else '☐'} {node.get('caption', '')} "
    return str(node.get("composeText") or node.get("text") or "") if name in ("compose", "textart") else ""
