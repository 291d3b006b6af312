"""Word documents, as they read with every tracked change accepted and hidden text left out."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import prose
from ..marks import raised
from . import read_enclosed
from .docx_styles import Styles, value
from .drawing import graphics
from .flow import Flow, distinct, labelled
from .package import Node, Package, attribute, child, link_id, local

_NOTES = {"footnotes": "footnote", "endnotes": "endnote", "comments": "comment"}
_OFF = ("0", "false", "off")
# Wingdings and Symbol characters that carry meaning in forms.
_SYMBOLS = {"F0FE": "☑", "F052": "☑", "F0FD": "☒", "F0A8": "☐", "F06F": "☐", "F0FC": "✓", "F02D": "-", "F0B1": "±"}


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft)
    main = package.main_part("word/document.xml")
    links = package.links(main)
    styles, numbering = (next(map(package.read, package.linked(links, kind)), b"") for kind in ("styles", "numbering"))
    flow = _Word(Styles(styles, numbering))
    draft.title = package.title()

    def margins(kind: str) -> Iterable[Element]:
        found = (labelled(kind, flow.blocks(package.xml(part))) for part in package.linked(links, kind))
        return distinct(block for blocks in found for block in blocks)

    draft.extend(margins("header"))
    for node in package.xml(main).iterfind("{*}body/*"):
        if local(node.tag) == "altChunk" and (link := links.get(link_id(node))):  # A whole file, merged on opening.
            read_enclosed(package.read(link.part), link.part, draft)
        draft.extend(flow.blocks([node]))
    draft.extend(graphics(package, links))
    for kind, label in _NOTES.items():
        for part in package.linked(links, kind):
            draft.extend(flow.notes(label, package.xml(part)))
    draft.extend(margins("footer"))
    package.read_pasted_scans()


class _Word(Flow):
    SKIPPED = frozenset({"del", "moveFrom", "pPr", "rPr", "sdtPr", "tblPr", "tblGrid", "trPr", "tcPr", "sectPr", "rt"})
    SYMBOLS: ClassVar = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._note_numbers: dict[str, dict[str, int]] = {label: {} for label in _NOTES.values()}

    def notes(self, label: str, part: Node) -> Iterator[Element]:
        for note in part:
            number = self._note_numbers[label].get(attribute(note, "id"))
            yield from labelled(f"{label} {number}" if number else label, self.blocks(note))

    def inline(self, node: Node, name: str, anchored: list[Element]) -> str:
        if name == "r":
            return self._run(node, anchored)
        if name == "sym":
            return _SYMBOLS.get(attribute(node, "char").upper(), " ")
        if name in ("footnoteReference", "endnoteReference"):
            label = name.removesuffix("Reference")
            numbers = self._note_numbers[label]
            return f"[{label} {numbers.setdefault(attribute(node, 'id'), len(numbers) + 1)}]"
        if name == "checkBox":
            state = next((each for each in (child(node, "checked"), child(node, "default")) if each is not None), None)
            return "☐" if state is None or attribute(state, "val") in _OFF else "☑"
        if name in ("den", "sup", "sub"):  # Parts of an equation, whose digits would otherwise run together.
            text = self.text(node, anchored)
            return text and {"den": "/", "sup": "^", "sub": "_"}[name] + text
        return super().inline(node, name, anchored)

    def _run(self, run: Node, anchored: list[Element]) -> str:
        text = self.text(run, anchored)
        if text.strip() and local(run[0].tag) == "rPr":
            for style in run[0].iterchildren("{*}strike", "{*}dstrike", "{*}vertAlign", "{*}vanish"):
                setting = attribute(style, "val")
                if setting == "superscript":
                    text = raised(text)
                elif local(style.tag) != "vertAlign" and setting not in _OFF:
                    if local(style.tag) == "vanish":
                        return ""
                    text = f"~~{text}~~"
        return text

    def styled(self, node: Node, text: str) -> Element:
        properties = child(node, "pPr")
        if not text and child(properties, "rPr", "del") is not None:
            return prose("")  # A deleted paragraph takes no list number.
        label, heading = self._styles.describe(properties)
        return prose(text and f"{label} {text.replace('~~~~', '')}".lstrip(), heading=heading)

    def is_shown(self, row: Node) -> bool:
        return child(row, "trPr", "del") is None

    def indent(self, row: Node) -> int:
        return min(int(value(row, "trPr", "gridBefore") or 0), 63)

    def continues_above(self, cell: Node) -> bool:
        return self.is_covered(cell)

    def is_covered(self, cell: Node) -> bool:
        merge = child(cell, "tcPr", "vMerge")
        return merge is not None and attribute(merge, "val") != "restart"

    def span(self, cell: Node) -> int:
        return min(int(value(cell, "tcPr", "gridSpan") or 1), 63)
