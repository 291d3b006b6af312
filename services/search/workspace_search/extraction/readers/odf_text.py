"""OpenDocument's paragraphs, lists, tables and frames."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from unstructured.documents.elements import Element

from ..elements import prose
from ..marks import blended, hidden, joined
from .embedded import Enclosures
from .flow import Flow, labelled
from .numbering import NumberedList
from .odf_colours import OdfColours
from .odf_styles import OUTLINE, STYLE_TAGS, OdfStyles
from .package import Node, Package, attribute, local

_LABELS = {"annotation": "comment", "note": "footnote", "notes": "notes"}
_STYLED = ("{*}span", "{*}p", "{*}h")
_MOST_REPEATS = 1024


class OpenText(Flow):
    PARAGRAPHS = frozenset({"p", "h"})
    TABLE, ROW, CELLS = "table", "table-row", frozenset({"table-cell", "covered-table-cell"})
    # Deleted text is kept under tracked-changes, away from where it stood.
    SKIPPED = frozenset(
        {"tracked-changes", "binary-data", "ruby-text", "note-citation", "desc", "forms", "page-number"}
    )
    SYMBOLS: ClassVar = {"s": " ", "tab": "\t", "line-break": "\n"}
    ENCLOSING = frozenset({"image", "object-ole", "control"})

    def __init__(self, package: Package) -> None:
        self._package = package
        self.styles, self._colours = OdfStyles(), OdfColours()
        self.cell_style = ""  # Of the sheet's cell that is being read.
        self._controls: dict[str, str] = {}
        self._list: NumberedList | None = None
        self._depth = -1
        self._label = ""

    def learn(self, root: Node) -> None:
        self.styles.learn(root.iter(*(f"{{*}}{tag}" for tag in STYLE_TAGS)))
        self._colours.learn(root)
        for control in root.iterfind(".//{*}form/*"):
            self._controls[attribute(control, "id")] = _control_text(control)

    def enclosed(self, node: Node, name: str) -> list[Element]:
        if name == "control":
            return [prose(self._controls.get(attribute(node, "control"), ""))]
        if name == "image" and node.getprevious() is not None:  # It previews the object or the picture before it.
            return []
        part = self._package.resolve("", attribute(node, "href"))
        return [Enclosures(self._package).at(part, is_picture=name == "image")]

    def container(self, node: Node, name: str) -> Iterable[Element]:
        if name == "list":
            return self._numbered(node)
        if name == "section" and attribute(node, "display") == "none":
            return [prose(hidden(block.text)) for block in self.blocks(node)]
        return labelled(_LABELS[name], self.blocks(node)) if name in _LABELS else self.blocks(node)

    def _numbered(self, node: Node) -> Iterator[Element]:
        outer = self._list, self._depth
        self._list, self._depth = (
            self.styles.lists.get(attribute(node, "style-name") or "?", self._list),
            self._depth + 1,
        )
        goes_on = attribute(node, "continue-numbering") == "true" or attribute(node, "continue-list")
        if self._list and self._depth == 0 and not goes_on:
            self._list.counts.clear()
        for item in node:
            if self._list and local(item.tag) == "list-item" and len(item) and local(item[0].tag) != "list":
                if start := attribute(item, "start-value"):
                    self._list.counts[self._depth] = int(start) - 1
                self._label = self._list.next_label(self._depth)
            yield from self.blocks(item)
        self._list, self._depth = outer

    def paragraph(self, node: Node) -> Iterator[Element]:
        label, self._label = self._label, ""
        outline, heading = self.styles.lists.get(OUTLINE), local(node.tag) == "h"
        if heading and outline and self._depth < 0 and attribute(node, "is-list-header") != "true":
            label = outline.next_label(int(attribute(node, "outline-level", "1")) - 1)
        anchored: list[Element] = []
        if text := joined(self.text(node, anchored)).strip():
            has_number = node.find("{*}number") is not None
            yield prose(text if has_number else f"{label} {text}".lstrip(), heading=heading)
        yield from anchored

    def text(self, nodes: Node, anchored: list[Element]) -> str:
        styles = [*(attribute(each, "style-name") for each in (nodes, *nodes.iterancestors(*_STYLED))), self.cell_style]
        is_unseen = self._colours.is_unseen(nodes, styles)

        def marked(text: str | None) -> str:
            styled = self.styles.marked(text or "", styles)
            return blended(styled) if is_unseen and not styled.startswith("[hidden: ") else styled

        parts = [marked(nodes.text)]
        for node in nodes:
            parts += (self.inline(node, local(node.tag), anchored), marked(node.tail))
        return "".join(parts)

    def inline(self, node: Node, name: str, anchored: list[Element]) -> str:
        if name == "control":
            return f" {self._controls.get(attribute(node, 'control'), '')} "
        if name in _LABELS or ":drawing:" in str(node.tag):
            anchored.extend(self.container(node, name))
            return ""
        text = super().inline(node, name, anchored)
        if name == "hidden-text" and attribute(node, "is-hidden") == "true":
            return hidden(text)
        return f"{text} " if name == "number" else text

    def find(self, parent: Node, names: frozenset[str] | set[str]) -> Iterator[Node]:
        for node in super().find(parent, names):
            yield from [node] * min(int(attribute(node, "number-columns-repeated", "1")), _MOST_REPEATS)

    def is_covered(self, cell: Node) -> bool:
        return local(cell.tag) == "covered-table-cell"

    def width(self, cell: Node) -> int:
        return int(attribute(cell, "number-columns-spanned", "1"))

    def height(self, cell: Node) -> int:
        return int(attribute(cell, "number-rows-spanned", "1"))


def _control_text(control: Node) -> str:
    """One that nobody has changed shows its default."""
    kind = local(control.tag)
    if kind in ("checkbox", "radio"):
        is_on = attribute(control, "current-state") == "checked" or attribute(control, "current-selected") == "true"
        return f"{'☑' if is_on else '☐'} {attribute(control, 'label')}"
    if kind in ("password", "hidden"):
        return ""
    chosen, usual = (
        [each for each in control if attribute(each, name) == "true"] for name in ("current-selected", "selected")
    )
    labels = " ".join(attribute(option, "label") for option in chosen or usual)
    paragraphs = " ".join("".join(each.itertext()) for each in control.iterchildren("{*}p"))
    return (
        labels
        or paragraphs
        or attribute(control, "label")
        or attribute(control, "current-value", attribute(control, "value"))
    )
