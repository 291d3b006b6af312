"""Word documents, as they read with every tracked change accepted and hidden text left out."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import prose
from ..marks import lowered, raised, struck
from . import read_enclosed
from .docx_styles import Styles, is_on, value
from .drawing import graphics
from .embedded import OFFICE_ENCLOSURES, Enclosures
from .flow import Flow, distinct, labelled
from .package import Node, Package, attribute, child, link_id, local

_NOTES = {"footnotes": "footnote", "endnotes": "endnote", "comments": "comment"}
_LIFTED_HALF_POINTS = 4
# Wingdings and Symbol characters that carry meaning in forms.
_SYMBOLS = {"F0FE": "☑", "F052": "☑", "F0FD": "☒", "F0A8": "☐", "F06F": "☐", "F0FC": "✓", "F02D": "-", "F0B1": "±"}


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft)
    main = package.main_part("word/document.xml")
    links = package.links(main)
    styles, numbering = (next(map(package.read, package.linked(links, kind)), b"") for kind in ("styles", "numbering"))
    flow = Word(Styles(styles, numbering))
    draft.title = package.title()

    def opened(part: str) -> Node:
        flow.enclosures = Enclosures(package, part)
        return package.xml(part)

    def margins(kind: str) -> Iterable[Element]:
        found = (labelled(kind, flow.blocks(opened(part))) for part in package.linked(links, kind))
        return distinct(block for blocks in found for block in blocks)

    draft.extend(margins("header"))
    for node in opened(main).iterfind("{*}body/*"):
        if local(node.tag) == "altChunk" and (link := links.get(link_id(node))):  # A whole file, merged on opening.
            read_enclosed(package.read(link.part), link.part, draft)
        draft.extend(flow.blocks([node]))
    draft.extend(graphics(package, links))
    for kind, label in _NOTES.items():
        for part in package.linked(links, kind):
            draft.extend(flow.notes(label, opened(part)))
    draft.extend(margins("footer"))
    package.read_pasted_scans()


def _is_lifted(half_points: str) -> bool:
    return half_points.isdecimal() and int(half_points) >= _LIFTED_HALF_POINTS


def _chosen(choices: Node) -> str:
    entries = [attribute(entry, "val") for entry in choices.iterchildren("{*}listEntry")]
    index = int(value(choices, "result") or value(choices, "default") or 0)
    return entries[index] if 0 <= index < len(entries) else ""


class Word(Flow):
    SKIPPED = frozenset({"del", "moveFrom", "pPr", "rPr", "sdtPr", "tblPr", "tblGrid", "trPr", "tcPr", "sectPr", "rt"})
    SYMBOLS: ClassVar = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
    ENCLOSING = OFFICE_ENCLOSURES

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._paragraph_style = ""
        self.enclosures: Enclosures | None = None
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
            return "☑" if state is not None and is_on(attribute(state, "val")) else "☐"
        if name == "ddList":
            return _chosen(node)
        if name in ("den", "sup", "sub"):  # Parts of an equation, whose digits would otherwise run together.
            text = self.text(node, anchored)
            return text and {"den": "/", "sup": "^", "sub": "_"}[name] + text
        return super().inline(node, name, anchored)

    def enclosed(self, node: Node, name: str) -> list[Element]:
        return self.enclosures.of(node) if self.enclosures else []

    def paragraph(self, node: Node) -> Iterator[Element]:
        outer, self._paragraph_style = self._paragraph_style, value(node, "pPr", "pStyle")
        blocks = list(super().paragraph(node))
        self._paragraph_style = outer
        yield from blocks

    def _run(self, run: Node, anchored: list[Element]) -> str:
        own = run[0] if len(run) and local(run[0].tag) == "rPr" else None
        look = self._styles.look(self._paragraph_style, own)
        if is_on(look.get("vanish")):
            return ""
        text = self.text(run, anchored)
        if not look:
            return text
        if look.get("vertAlign") == "superscript" or _is_lifted(look.get("position", "")):
            text = raised(text)
        elif look.get("vertAlign") == "subscript":
            text = lowered(text)
        return struck(text) if is_on(look.get("strike")) or is_on(look.get("dstrike")) else text

    def styled(self, node: Node, text: str) -> Element:
        properties = child(node, "pPr")
        if not text and child(properties, "rPr", "del") is not None:
            return prose("")  # A deleted paragraph takes no list number.
        label, heading = self._styles.describe(properties)
        return prose(text and f"{label} {text}".lstrip(), heading=heading)

    def is_shown(self, row: Node) -> bool:
        return child(row, "trPr", "del") is None

    def indent(self, row: Node) -> int:
        return min(int(value(row, "trPr", "gridBefore") or 0), 63)

    def continues_above(self, cell: Node) -> bool:
        return self.is_covered(cell)

    def is_covered(self, cell: Node) -> bool:
        merge = next(cell.iterfind("{*}tcPr/{*}vMerge"), child(cell, "tcPr", "vmerge"))
        return merge is not None and attribute(merge, "val") != "restart"

    def span(self, cell: Node) -> int:
        return min(int(value(cell, "tcPr", "gridSpan") or 1), 63)
