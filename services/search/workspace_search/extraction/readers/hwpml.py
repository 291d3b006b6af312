"""HWPML, the XML form of HWP, which government sites serve under the name .hwp."""

import base64
from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import Enclosed, prose
from ..marks import blended, unread
from . import read_picture
from .colours import CLEAR, UNTOLD, WHITE, from_number
from .flow import Flow
from .hwp_colours import HangulColours, Letters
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
            text = self._styles.marked(self.text(node, anchored), node.get("CharShape", ""))
            styles = _number(node, "CharShape", -1), _number(node.getparent(), "ParaShape")
            return blended(text) if self._styles.colours.is_unseen(*styles, self._around(node)) else text
        if name in ("CHECKBUTTON", "RADIOBUTTON", "COMBOBOX", "EDIT", "LISTBOX"):
            return unread("a form control")
        if name == self.TABLE:
            anchored += self.blocks(node.iterfind("SHAPEOBJECT/CAPTION"))
        return super().inline(node, name, anchored)

    def _around(self, run: Node) -> Iterator[str]:
        yield CLEAR if run.getparent().find("TEXT//MARKPENBEGIN") is None else UNTOLD
        for holder in run.iterancestors("CELL", "TABLE", "DRAWTEXT"):
            if holder.tag == "DRAWTEXT" or holder.find("CELLZONELIST") is not None:
                yield UNTOLD
            yield self._styles.colours.fill(_number(holder, "BorderFill"))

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
        colours=_colours(document),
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


def _colours(document: Node) -> HangulColours:
    colours = HangulColours()
    for style in document.iterfind("HEAD//CHARSHAPE"):
        if all(style.find(effect) is None for effect in ("OUTLINE", "SHADOW", "EMBOSS", "ENGRAVE")):
            ink, shade = (from_number(_number(style, name, -1)) for name in ("TextColor", "ShadeColor"))
            colours.letters[_number(style, "Id")] = Letters(ink, shade, _number(style, "BorderFillId"))
    for border in document.iterfind("HEAD//PARASHAPE/PARABORDER"):
        colours.paragraph_fills[_number(border.getparent(), "Id")] = _number(border, "BorderFill")
    for brush in document.iterfind("HEAD//BORDERFILL/FILLBRUSH/*"):
        is_plain = brush.tag == "WINDOWBRUSH" and not brush.get("HatchStyle")
        fill = from_number(_number(brush, "FaceColor", -1)) if is_plain else UNTOLD
        colours.fills[_number(brush.getparent().getparent(), "Id")] = fill
    # The format's own spelling.
    pages = (_number(page, "BorferFill") or _number(page, "BorderFill") for page in document.iter("PAGEBORDERFILL"))
    layers = document.xpath("BODY//MASTERPAGE | BODY//*[@TextWrap='BehindText' or @TextWrap='InFrontOfText']")
    if layers or any(colours.fill(page) not in (CLEAR, WHITE) for page in pages):
        colours.paper = UNTOLD
    return colours


def _number(node: Node, name: str, otherwise: int = 0) -> int:
    stored = node.get(name, "")
    return int(stored) if stored.isdecimal() else otherwise
