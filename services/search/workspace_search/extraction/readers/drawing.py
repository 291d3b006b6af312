"""Shapes, charts and SmartArt, which Word, PowerPoint and Excel share."""

from collections.abc import Iterator
from typing import ClassVar

from unstructured.documents.elements import Element

from ..draft import one_line
from ..elements import prose, row_text
from ..marks import raised
from .flow import Flow, labelled
from .number_format import format_number
from .package import Link, Node, Package, child


class Shapes(Flow):
    SKIPPED = frozenset({"pPr", "rPr", "endParaRPr", "spPr", "nvSpPr", "style", "lstStyle", "tcPr", "tblPr"})
    SYMBOLS: ClassVar = {"br": "\n"}

    def inline(self, node: Node, name: str, anchored: list[Element]) -> str:
        text = super().inline(node, name, anchored)
        if name == "r" and (style := child(node, "rPr")) is not None:
            if style.get("strike", "noStrike") != "noStrike" and text.strip():
                return f"~~{text}~~"
            if style.get("baseline", "0")[:1] not in "0-":
                return raised(text)
        return text

    def styled(self, node: Node, text: str) -> Element:
        return prose(text.replace("~~~~", ""))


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
