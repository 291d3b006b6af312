"""Word documents, as they read with every tracked change accepted and hidden text left out."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import prose
from ..marks import blended, lowered, raised, struck
from . import read_enclosed
from .colours import UNTOLD, blends
from .docx_colours import fills_behind, highlight, paper_of
from .docx_styles import Styles, ink_of, is_on, value
from .docx_tables import TableStyle
from .drawing import graphics
from .embedded import OFFICE_ENCLOSURES, Enclosures
from .flow import Flow, Position, distinct, labelled
from .package import Node, Package, attribute, child, link_id, local, parse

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
    stored = {part: package.read(part) for part in (main, *package.linked(links, "header", "footer"))}
    flow.paper = paper_of(stored.values())
    draft.title = package.title()

    def opened(part: str) -> Node:
        flow.enclosures = Enclosures(package, part)
        return parse(stored.pop(part)) if part in stored else package.xml(part)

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
        self.paper = UNTOLD
        self._tables: list[TableStyle] = []  # Those being read, the innermost last.
        self._cells: dict[Node, tuple[Node, ...]] = {}  # The same for cells, with their layers of table style.
        self._table_styles: tuple[Node, ...] = ()  # Of the paragraph being read.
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
        outer = self._paragraph_style, self._table_styles
        holder = next(node.iterancestors("{*}tc", "{*}txbxContent"), None) if self._cells else None
        self._paragraph_style, self._table_styles = value(node, "pPr", "pStyle"), self._cells.get(holder, ())
        blocks = list(super().paragraph(node))
        self._paragraph_style, self._table_styles = outer
        yield from blocks

    def table(self, node: Node) -> Iterator[Element]:
        self._tables.append(TableStyle(node, self._styles))
        blocks = list(super().table(node))
        self._tables.pop()
        yield from blocks

    def cell(self, node: Node, position: Position) -> list[Element]:
        self._cells[node] = self._tables[-1].layers(position)
        blocks = super().cell(node, position)
        del self._cells[node]
        return blocks

    def _run(self, run: Node, anchored: list[Element]) -> str:
        own = run[0] if len(run) and local(run[0].tag) == "rPr" else None
        look = self._styles.look(self._table_styles, self._paragraph_style, own)
        if is_on(look.get("vanish")):
            return ""
        text = self.text(run, anchored)
        if not look:
            return text
        if look.get("vertAlign") == "superscript" or _is_lifted(look.get("position", "")):
            text = raised(text)
        elif look.get("vertAlign") == "subscript":
            text = lowered(text)
        if is_on(look.get("strike")) or is_on(look.get("dstrike")):
            text = struck(text)
        return blended(text) if "color" in look and blends(ink_of(look), self._behind(run, look)) else text

    def _behind(self, run: Node, look: dict[str, str]) -> Iterator[str]:
        yield highlight(look.get("highlight", "none"))
        yield look.get("shd", "")
        yield from fills_behind(run, list(self._styles.ancestry(self._paragraph_style)), self._cells)
        yield self.paper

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
