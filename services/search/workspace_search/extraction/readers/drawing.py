"""Shapes, charts and SmartArt, which Word, PowerPoint and Excel share."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from unstructured.documents.elements import Element

from ..draft import one_line
from ..elements import prose, row_text
from ..marks import blended, hidden, lowered, raised, struck
from .embedded import Enclosures
from .flow import Flow, labelled
from .number_format import format_number
from .numbering import spell_number
from .package import Link, Node, Package, attribute, child
from .pptx_looks import SlideLooks

# How PowerPoint names a list's numerals and what stands around them, such as alphaLcParenR.
_NUMERALS = {
    "alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
}  # fmt: skip
_SURROUNDS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}
_ON = ("1", "true")


class Shapes(Flow):
    SKIPPED = frozenset({"pPr", "rPr", "endParaRPr", "spPr", "nvSpPr", "style", "lstStyle", "tcPr", "tblPr"})
    SYMBOLS: ClassVar = {"br": "\n"}
    ENCLOSING = frozenset({"blip", "oleObj"})

    def __init__(self, enclosures: Enclosures | None = None, slide: SlideLooks | None = None) -> None:
        self._enclosures, self._slide = enclosures, slide
        self._list_styles: list[Node] = []
        self._counts: dict[int, tuple[str, int]] = {}

    def enclosed(self, node: Node, name: str) -> list[Element]:
        return self._enclosures.of(node) if self._enclosures else []

    def container(self, node: Node, name: str) -> Iterable[Element]:
        if name == "txBody":
            self._list_styles = self._slide.list_styles(node) if self._slide else node.findall("{*}lstStyle")
            self._counts = {}
        blocks = super().container(node, name)
        if name in ("sp", "grpSp", "graphicFrame") and attribute(node.find("*/{*}cNvPr"), "hidden") in _ON:
            return [prose(hidden(block.text)) for block in blocks]
        return blocks

    def inline(self, node: Node, name: str, anchored: list[Element]) -> str:
        text = super().inline(node, name, anchored)
        if name != "r":
            return text
        styles = [child(node, "rPr"), *(child(each, "defRPr") for each in self._inherited(node.getparent()))]
        baseline, line = (
            next(filter(None, (attribute(each, key) for each in styles)), "") for key in ("baseline", "strike")
        )
        if baseline[:1] not in ("", "0"):
            text = lowered(text) if baseline[0] == "-" else raised(text)
        text = struck(text) if line not in ("", "noStrike") else text
        return blended(text) if self._slide and self._slide.is_unseen(node, styles) else text

    def styled(self, node: Node, text: str) -> Element:
        return prose(text and f"{self._number(node)} {text}".lstrip())

    def is_covered(self, cell: Node) -> bool:
        return cell.get("hMerge") in _ON or cell.get("vMerge") in _ON

    def width(self, cell: Node) -> int:
        return 1 if self.is_covered(cell) else int(cell.get("gridSpan", 1))

    def height(self, cell: Node) -> int:
        return 1 if self.is_covered(cell) else int(cell.get("rowSpan", 1))

    def _inherited(self, paragraph: Node) -> list[Node | None]:
        return [child(style, f"lvl{_depth(paragraph) + 1}pPr") for style in self._list_styles]

    def _number(self, paragraph: Node) -> str:
        depth, styles = _depth(paragraph), [child(paragraph, "pPr"), *self._inherited(paragraph)]
        bullets = (
            each
            for style in styles
            if style is not None
            for each in style.iter("{*}buAutoNum", "{*}buNone", "{*}buChar")
        )
        bullet, before = next(bullets, None), self._counts.get(depth, ("", 0))
        self._counts = {outer: count for outer, count in self._counts.items() if outer < depth}
        if not (scheme := attribute(bullet, "type")):
            return ""
        start = attribute(bullet, "startAt", "1")
        number = before[1] + 1 if before[0] == scheme + start else int(start)
        self._counts[depth] = scheme + start, number
        numerals = next((kind for name, kind in _NUMERALS.items() if scheme.startswith(name)), "")
        form = next((form for name, form in _SURROUNDS.items() if scheme.endswith(name)), "{}")
        return form.format(spell_number(number, numerals))


def _depth(paragraph: Node) -> int:
    return int(attribute(child(paragraph, "pPr"), "lvl", "0"))


def graphics(package: Package, links: dict[str, Link]) -> Iterator[Element]:
    """The charts and SmartArt that a part refers to."""
    for part in package.linked(links, "chart", "chartEx"):
        yield from chart(package.xml(part))
    for part in package.linked(links, "diagramData"):
        yield from labelled("diagram", Shapes().blocks(package.xml(part)))


def chart(root: Node) -> list[Element]:
    return labelled("chart", _chart_rows(root))


def _chart_rows(root: Node) -> Iterator[Element]:
    yield from Shapes().blocks(root)
    shown: dict[int, str] = {}
    for series in root.iter("{*}ser"):
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        categories = _points(series, "cat") or _points(series, "xVal")
        values = _points(series, "val") or _points(series, "yVal")
        columns = sorted(categories.keys() | values.keys())
        if categories != shown:
            shown = categories
            yield prose("\n" + row_text(["", *(categories.get(column, "") for column in columns)]))
        yield prose(row_text([name, *(values.get(column, "") for column in columns)]))
    for level in root.iterfind("{*}chartData//{*}lvl"):  # Waterfalls, funnels and other newer charts.
        yield prose(row_text(one_line(point.text or "") for point in level))


def _points(series: Node, axis: str) -> dict[int, str]:
    code = series.findtext(f"{{*}}{axis}//{{*}}formatCode")
    points: dict[int, str] = {}
    for point in series.iterfind(f"{{*}}{axis}//{{*}}pt"):
        value, index = point.findtext("{*}v") or "", int(point.get("idx", 0))
        points[index] = one_line(f"{format_number(value, code) if code else value} {points.get(index, '')}")
    return points
