"""Which of an HWPX file's text has the colour of what lies behind it."""

from collections.abc import Iterator

from .colours import CLEAR, UNTOLD, WHITE, blends, rgb
from .package import Node, attribute, child, local

_LAYERED = ("BEHIND_TEXT", "IN_FRONT_OF_TEXT")
_NO_COLOUR = ("none", "#FFFFFFFF")


class HwpxColours:
    def __init__(self, head: Node | None) -> None:
        def by_id(tag: str) -> dict[str, Node]:
            return {each.get("id"): each for each in (() if head is None else head.iter(f"{{*}}{tag}"))}

        self._letters, self._paragraphs = by_id("charPr"), by_id("paraPr")
        self._fills = {number: _fill(each) for number, each in by_id("borderFill").items()}
        # No other ink can blend, which spares nearly every run the search.
        grounds = {WHITE, *self._fills.values(), *map(_shade, self._letters.values())}
        inks = {number: _ink(each) for number, each in self._letters.items()}
        self._inks = {number: ink for number, ink in inks.items() if any(blends(ink, [each]) for each in grounds)}
        self._paper = WHITE

    def begin(self, section: Node) -> None:
        has_layers = any(each.get("textWrap") in _LAYERED for each in section.iterfind(".//*[@textWrap]"))
        has_master = next(section.iter("{*}masterPage"), None) is not None
        is_filled = any(self._fill_of(page) not in (CLEAR, WHITE) for page in section.iter("{*}pageBorderFill"))
        if has_layers or has_master or is_filled:
            self._paper = UNTOLD  # Later sections may carry its header on.

    def is_unseen(self, run: Node) -> bool:
        if (ink := self._inks.get(run.get("charPrIDRef"))) is None:
            return False
        # Some programs store white for no fill, so white text needs white all the way down.
        layers = (each for each in self._behind(run) if not ink == each == WHITE)
        return blends(ink, [*layers, self._paper])

    def _behind(self, run: Node) -> Iterator[str]:
        letters = self._letters[run.get("charPrIDRef")]
        yield UNTOLD if run.getparent().find(".//{*}markpenBegin") is not None else _shade(letters)
        yield self._fill_of(letters)
        yield self._fill_of(child(self._paragraphs.get(run.getparent().get("paraPrIDRef")), "border"))
        for holder in run.iterancestors("{*}tc", "{*}tbl", "{*}drawText"):
            if local(holder.tag) == "tc":  # A zone fills a range of cells.
                zones = holder.getparent().getparent().iterfind("{*}cellzoneList/*")
                yield UNTOLD if any(map(self._fill_of, zones)) else CLEAR
            yield UNTOLD if local(holder.tag) == "drawText" else self._fill_of(holder)

    def _fill_of(self, node: Node | None) -> str:
        return self._fills.get(attribute(node, "borderFillIDRef"), CLEAR)


def _ink(letters: Node) -> str:
    has_effect = any(attribute(child(letters, name), "type", "NONE") != "NONE" for name in ("outline", "shadow"))
    is_relief = any(child(letters, name) is not None for name in ("emboss", "engrave"))
    return UNTOLD if has_effect or is_relief else rgb(letters.get("textColor"))


def _shade(letters: Node) -> str:
    return _colour(letters.get("shadeColor", "none"))


def _colour(stored: str) -> str:
    return CLEAR if stored in _NO_COLOUR else rgb(stored)


def _fill(definition: Node) -> str:
    brushes = definition.findall("{*}fillBrush/*")
    if any(local(each.tag) != "winBrush" or each.get("hatchStyle") for each in brushes):
        return UNTOLD
    return _colour(brushes[0].get("faceColor", "none")) if brushes else CLEAR
