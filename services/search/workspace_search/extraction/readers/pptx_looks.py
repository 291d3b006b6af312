"""What a slide's text takes from its layout and master, and what lies behind it."""

from collections.abc import Iterable, Iterator

from .colours import CLEAR, UNTOLD, WHITE, blends, rgb, theme_colours
from .package import Node, attribute, child, local

_FILLS = ("{*}noFill", "{*}solidFill", "{*}gradFill", "{*}blipFill", "{*}pattFill", "{*}grpFill")
_SHAPES = ("{*}sp", "{*}pic", "{*}grpSp", "{*}graphicFrame", "{*}cxnSp", "{*}AlternateContent", "{*}contentPart")
_MASTER_ROLES = {"ctrTitle": "title", "title": "title", "dt": "dt", "ftr": "ftr", "sldNum": "sldNum"}
_TEXT_STYLES = {"title": "titleStyle", "body": "bodyStyle"}
_NAMED = {"white": WHITE, "black": "000000"}
_FIRST_BACKGROUND = "1001"


class SlideLooks:
    def __init__(self, slide: Node, layout: Node | None, master: Node | None, theme: Node | None) -> None:
        self._layout, self._master, self._theme = layout, master, theme
        self._colours = {} if theme is None else theme_colours(theme)
        self._sheets = [sheet for sheet in (slide, layout, master) if sheet is not None]
        self._boxes: dict[Node, list[Node]] = {}

    def list_styles(self, body: Node) -> list[Node]:
        """Of a box's text, the strongest first."""
        boxes = self._with_placeholders(body.getparent())
        styles = [child(body, "lstStyle"), *(child(box, "txBody", "lstStyle") for box in boxes[1:])]
        if _placeholder(boxes[0]) is not None:
            styles.append(child(self._master, "txStyles", _TEXT_STYLES.get(_master_role(boxes), "otherStyle")))
        return [style for style in styles if style is not None and len(style)]

    def is_unseen(self, run: Node, styles: list[Node | None]) -> bool:
        """`styles` are the run's own properties, and then those that it inherits."""
        shape = run.getparent().getparent().getparent()
        has_own_style = local(shape.tag) != "sp" or child(shape, "style") is not None
        fill = _first(styles[:1] if has_own_style else styles, *_FILLS)
        if fill is None or any(_has_effect(style) for style in styles if style is not None):
            return False
        ink = self._fill(fill)
        return local(fill.tag) == "noFill" or blends(ink, self._behind(shape, styles, ink))

    def _with_placeholders(self, shape: Node) -> list[Node]:
        """The box, then those of the layout and the master that it fills."""
        if shape in self._boxes:
            return self._boxes[shape]
        boxes = self._boxes[shape] = [shape]
        if (own := _placeholder(shape)) is not None:
            offered = _placeholders(self._layout)
            by_index = [box for box in offered if _placeholder(box).get("idx", "0") == own.get("idx", "0")]
            boxes += (by_index or [box for box in offered if _placeholder(box).get("type") == own.get("type")])[:1]
            boxes += [box for box in _placeholders(self._master) if _master_role([box]) == _master_role(boxes)][:1]
        return boxes

    def _behind(self, shape: Node, styles: list[Node | None], ink: str) -> Iterator[str]:
        if (highlight := _first(styles, "{*}highlight")) is not None:
            yield self._colour(highlight)
        if local(shape.tag) != "sp":  # A table's cell, whose style may fill it.
            yield self._fill(_first([child(shape, "tcPr")], *_FILLS)) or UNTOLD
        yield self._fill_of(shape)
        # Looking for other shapes is slow, and matters only to text that has the background's colour.
        background = self._background()
        yield UNTOLD if blends(ink, [background]) and self._meets_another(shape) else background

    def _fill_of(self, shape: Node) -> str:
        boxes = self._with_placeholders(shape)
        if (fill := _first([child(box, "spPr") for box in boxes], *_FILLS)) is not None:
            return self._fill(fill)
        return UNTOLD if any(attribute(child(box, "style", "fillRef"), "idx", "0") != "0" for box in boxes) else CLEAR

    def _meets_another(self, shape: Node) -> bool:
        own = self._bounds(shape) if local(shape.getparent().tag) == "spTree" else None
        for sheet in self._sheets:
            for tree in sheet.iterfind("{*}cSld/{*}spTree"):
                for other in tree.iterchildren(*_SHAPES):
                    is_prompt = sheet is not self._sheets[0] and _placeholder(other) is not None
                    is_bare = other is shape or is_prompt or (local(other.tag) == "sp" and not self._fill_of(other))
                    if not is_bare and _may_overlap(own, self._bounds(other)):
                        return True
        return False

    def _bounds(self, shape: Node) -> list[int] | None:
        boxes = self._with_placeholders(shape)
        frame = _first([shape, child(shape, "grpSpPr"), *(child(box, "spPr") for box in boxes)], "{*}xfrm")
        if frame is None or frame.get("rot", "0") != "0":
            return None
        parts = {"x": "off", "y": "off", "cx": "ext", "cy": "ext"}
        x, y, width, height = (int(attribute(child(frame, part), name, "0")) for name, part in parts.items())
        return [x, y, x + width, y + height]

    def _background(self) -> str:
        background = _first([child(sheet, "cSld") for sheet in self._sheets], "{*}bg")
        if background is None:
            return WHITE if self._master is not None and self._scheme("bg1") == WHITE else UNTOLD
        if (reference := child(background, "bgRef")) is None:
            return self._fill(_first([child(background, "bgPr")], *_FILLS)) or WHITE
        first = None if self._theme is None else self._theme.find(".//{*}bgFillStyleLst/*")
        is_plain = first is not None and local(first.tag) == "solidFill" and not first.findall("*/*")
        return self._colour(reference) if is_plain and reference.get("idx") == _FIRST_BACKGROUND else UNTOLD

    def _fill(self, fill: Node | None) -> str:
        if fill is None or local(fill.tag) == "noFill":
            return CLEAR
        return self._colour(fill) if local(fill.tag) == "solidFill" else UNTOLD

    def _colour(self, holder: Node | None) -> str:
        if holder is None or not len(holder):
            return UNTOLD
        colour, name = holder[0], holder[0].get("lastClr") or holder[0].get("val", "")
        base = self._scheme(name) if local(colour.tag) == "schemeClr" else _NAMED.get(name) or rgb(name)
        if base == UNTOLD or child(colour, "alpha") is not None:
            return UNTOLD
        return " ".join([base, *(f"{local(change.tag)}={change.get('val')}" for change in colour)])

    def _scheme(self, name: str) -> str:
        maps = [
            *(child(sheet, "clrMapOvr", "overrideClrMapping") for sheet in self._sheets),
            child(self._master, "clrMap"),
        ]
        name = next(filter(None, (attribute(each, name) for each in maps)), name)
        return self._colours.get(name, UNTOLD)


def _first(holders: Iterable[Node | None], *tags: str) -> Node | None:
    return next((found for holder in holders if holder is not None for found in holder.iterchildren(*tags)), None)


def _has_effect(style: Node) -> bool:
    """An outline or a shadow shows letters of any colour, and a link takes the theme's."""
    is_outlined = child(style, "ln") is not None and child(style, "ln", "noFill") is None
    return is_outlined or style.find("{*}effectLst/*") is not None or child(style, "hlinkClick") is not None


def _placeholder(shape: Node) -> Node:
    return child(shape, "nvSpPr", "nvPr", "ph")


def _placeholders(sheet: Node | None) -> list[Node]:
    shapes = () if sheet is None else sheet.iterfind("{*}cSld/{*}spTree/{*}sp")
    return [shape for shape in shapes if _placeholder(shape) is not None]


def _master_role(boxes: list[Node]) -> str:
    return _MASTER_ROLES.get(next(filter(None, (_placeholder(box).get("type") for box in boxes)), ""), "body")


def _may_overlap(one: list[int] | None, other: list[int] | None) -> bool:
    if one is None or other is None:
        return True
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]
