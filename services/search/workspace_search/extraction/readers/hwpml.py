"""HWPML, the XML form of HWP, which government sites serve under the name .hwp."""

from typing import ClassVar

from unstructured.documents.elements import Element

from ..draft import Draft
from ..marks import raised
from .flow import Flow
from .package import Node, local, parse_file


def read(data: bytes, draft: Draft) -> None:
    document = parse_file(data)
    draft.title = document.findtext("HEAD/DOCSUMMARY/TITLE") or ""
    draft.extend(_Hwpml(document).blocks(document.iterfind("BODY")))


class _Hwpml(Flow):
    PARAGRAPHS = frozenset({"P"})
    TABLE, ROW, CELLS = "TABLE", "ROW", frozenset({"CELL"})
    SYMBOLS: ClassVar = {"TAB": "\t", "LINEBREAK": "\n", "NBSPACE": " ", "FWSPACE": " ", "HYPEN": "-"}

    def __init__(self, document: Node) -> None:
        self._superscript = {shape.get("Id", "") for shape in document.iterfind("HEAD//CHARSHAPE[SUPERSCRIPT]")}

    def inline(self, node: Node, name: str, anchored: list[Element]) -> str:
        if name == "CHAR":
            marks = (self.SYMBOLS.get(local(mark.tag), "") + (mark.tail or "") for mark in node)
            return (node.text or "") + "".join(marks)
        if name == "TEXT" and node.get("CharShape") in self._superscript:
            return raised(self.text(node, anchored))
        if name == self.TABLE:
            anchored += self.blocks(node.iterfind("SHAPEOBJECT/CAPTION"))
        return super().inline(node, name, anchored)

    def column(self, cell: Node) -> int:
        return min(int(cell.get("ColAddr", 0)), 1024)
