"""HWPML, the XML form of HWP, which government sites serve under the name .hwp."""

import base64
from functools import partial
from typing import ClassVar

from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import Enclosed, prose
from ..marks import unread
from . import read_picture
from .flow import Flow
from .hwp_styles import HangulStyles, Heading, is_line, level
from .numbering import NumberedList
from .package import Node, local, parse_file
from .text import text_of


def read(data: bytes, draft: Draft) -> None:
    document = parse_file(text_of(data, draft))
    draft.title = document.findtext("HEAD/DOCSUMMARY/TITLE") or ""
    draft.extend(_Hwpml(document, draft).blocks(document.iterfind("BODY")))


class _Hwpml(Flow):
    PARAGRAPHS = frozenset({"P"})
    TABLE, ROW, CELLS = "TABLE", "ROW", frozenset({"CELL"})
    SYMBOLS: ClassVar = {"TAB": "\t", "LINEBREAK": "\n", "NBSPACE": " ", "FWSPACE": " ", "HYPEN": "-"}
    ENCLOSING = frozenset({"IMAGE", "OLE"})

    def __init__(self, document: Node, draft: Draft) -> None:
        self._document, self._draft = document, draft
        self._styles = _styles(document)

    def enclosed(self, node: Node, name: str) -> list[Element]:
        items = (item for item in self._document.iterfind("TAIL//BINDATA") if item.get("Id") == node.get("BinItem"))
        item = next(items, None)
        if name == "OLE" or item is None or item.get("Compress") == "true":
            return [Enclosed(partial(self._draft.unread, "a picture or an embedded object"))]
        return [Enclosed(partial(read_picture, base64.b64decode(item.text or ""), self._draft))]

    def styled(self, node: Node, text: str) -> Element:
        if (section := node.find("TEXT/SECDEF")) is not None:
            self._styles.outline = section.get("OutlineShape", "1")
        label, heading = self._styles.describe(node.get("ParaShape", ""))
        return prose(text and f"{label} {text}".lstrip(), heading=heading)

    def inline(self, node: Node, name: str, anchored: list[Element]) -> str:
        if name == "CHAR":
            marks = (self.SYMBOLS.get(local(mark.tag), "") + (mark.tail or "") for mark in node)
            return (node.text or "") + "".join(marks)
        if name == "TEXT":
            return self._styles.marked(self.text(node, anchored), node.get("CharShape", ""))
        if name in ("CHECKBUTTON", "RADIOBUTTON", "COMBOBOX", "EDIT", "LISTBOX"):
            return unread("a form control")
        if name == self.TABLE:
            anchored += self.blocks(node.iterfind("SHAPEOBJECT/CAPTION"))
        return super().inline(node, name, anchored)

    def column(self, cell: Node) -> int:
        return min(int(cell.get("ColAddr", 0)), 1024)

    def span(self, cell: Node) -> int:
        return min(int(cell.get("ColSpan", 1)), 1024)

    def height(self, cell: Node) -> int:
        return int(cell.get("RowSpan", 1))


def _styles(document: Node) -> HangulStyles:
    def having(tag: str) -> dict[str, Node]:
        return {mark.getparent().get("Id", ""): mark for mark in document.iterfind(f"HEAD//CHARSHAPE/{tag}")}

    lines = having("STRIKEOUT").items()
    styles = HangulStyles(
        struck={style for style, line in lines if line.get("Type") != "None" and is_line(line.get("Shape", ""))},
        raised=set(having("SUPERSCRIPT")),
        lowered=set(having("SUBSCRIPT")),
    )
    for style in document.iterfind("HEAD//PARASHAPE"):
        kind = style.get("HeadingType", "").upper()
        styles.headings[style.get("Id")] = Heading(kind, style.get("Heading", ""), int(style.get("Level", 0)))
    for numbering in document.iterfind("HEAD//NUMBERING"):
        forms = {int(form.get("Level", 1)) - 1: form for form in numbering.iter("PARAHEAD")}
        styles.lists[numbering.get("Id")] = NumberedList(
            {
                at: level(form.text or "", at, form.get("NumFormat", ""), int(form.get("Start", 1)))
                for at, form in forms.items()
            }
        )
    return styles
