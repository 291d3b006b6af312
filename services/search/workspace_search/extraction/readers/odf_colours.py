"""Which of an OpenDocument file's text has the colour of what lies behind it."""

from collections.abc import Iterator

from .colours import CLEAR, UNTOLD, WHITE, blends, rgb
from .package import Node, attribute, local

_GROUNDS = ("text", "paragraph", "table-cell", "table-row", "table", "section")
_PICTURES = ("{*}image", "{*}object", "{*}object-ole", "{*}table")


class OdfColours:
    def __init__(self) -> None:
        # Each style's ink, fill and backgrounds, as far as it sets them itself.
        self._own: dict[str, dict[str, str]] = {}
        self._parents: dict[str, str] = {}
        self._grounds = {WHITE}
        self._masters: dict[str, Node] = {}
        self._paper = WHITE

    def learn(self, root: Node) -> None:
        for style in root.iter("{*}style"):
            name = attribute(style, "name")
            self._own[name], self._parents[name] = dict(_colours_of(style)), attribute(style, "parent-style-name")
            self._grounds.update(colour for part, colour in self._own[name].items() if part != "ink")
        pages = (_background(page) for page in root.iter("{*}page-layout-properties"))
        is_layered = any(attribute(each, "run-through") == "background" for each in root.iter("{*}graphic-properties"))
        if is_layered or any(page not in (CLEAR, WHITE) for page in pages):
            self._paper = UNTOLD
        self._masters |= {attribute(page, "name"): page for page in root.iter("{*}master-page")}

    def is_unseen(self, node: Node, styles: list[str]) -> bool:
        """`styles` are those of its text, from the innermost outwards, and last that of a sheet's cell."""
        ink = next(filter(None, (self._setting(style, "ink") for style in styles)), CLEAR)
        # No other ink can blend, which spares nearly all text the search.
        if not ink or not any(blends(ink, [ground]) for ground in self._grounds):
            return False
        return blends(ink, self._behind(node, styles[-1]))

    def _behind(self, node: Node, cell_style: str) -> Iterator[str]:
        shape = None
        for holder in (node, *node.iterancestors()):
            name, style = local(holder.tag), attribute(holder, "style-name")
            if name == "page":
                yield self._slide(holder, shape)
            elif name in ("annotation", "notes") or attribute(holder, "template-name"):
                yield UNTOLD
            elif ":drawing:" in holder.tag and name != "text-box":
                shape = holder
                yield self._setting(style, "fill") or CLEAR
            else:
                style = style or (cell_style if name == "table-cell" else "")
                yield from (self._setting(style, part) or CLEAR for part in _GROUNDS)
                yield (self._setting(style, "fill") or CLEAR) if name == "table-cell" else CLEAR
        yield self._paper if shape is None else UNTOLD

    def _slide(self, slide: Node, shape: Node | None) -> str:
        """Its background, unless anything else is drawn on it."""
        master = self._masters.get(attribute(slide, "master-page-name"))
        pages = [slide] if master is None else [slide, master]
        if any(self._is_drawn(other) for page in pages for other in page if other is not shape):
            return UNTOLD
        return next(filter(None, (self._setting(attribute(page, "style-name"), "fill") for page in pages)), WHITE)

    def _is_drawn(self, shape: Node) -> bool:
        if ":drawing:" not in str(shape.tag) or attribute(shape, "placeholder") == "true":
            return False
        fill = self._setting(attribute(shape, "style-name"), "fill")
        has_usual_fill = fill is None and local(shape.tag) != "frame"
        return bool(fill) or has_usual_fill or next(shape.iter(*_PICTURES), None) is not None

    def _setting(self, style: str, part: str) -> str | None:
        seen = set()
        while style in self._own and style not in seen:
            if part in self._own[style]:
                return self._own[style][part]
            seen.add(style)
            style = self._parents[style]
        return None


def _colours_of(style: Node) -> Iterator[tuple[str, str]]:
    for properties in style:
        part = local(properties.tag).removesuffix("-properties")
        if part == "map":  # A condition may give the cell another style.
            yield "table-cell", UNTOLD
        if part == "text" and (ink := _ink(properties)):
            yield "ink", ink
        if fill := attribute(properties, "fill"):
            yield "fill", {"none": CLEAR, "solid": rgb(attribute(properties, "fill-color"))}.get(fill, UNTOLD)
        if part in _GROUNDS and (attribute(properties, "background-color") or _background(properties)):
            yield part, _background(properties)


def _ink(letters: Node) -> str:
    has_effect = attribute(letters, "text-outline") == "true" or attribute(letters, "text-shadow", "none") != "none"
    if has_effect or attribute(letters, "use-window-font-color") == "true":
        return UNTOLD
    return rgb(colour) if (colour := attribute(letters, "color")) else CLEAR


def _background(properties: Node) -> str:
    has_picture = any(attribute(each, "href") or len(each) for each in properties.iterchildren("{*}background-image"))
    if has_picture or attribute(properties, "fill", "none") not in ("none", "solid"):
        return UNTOLD
    colour = attribute(properties, "background-color", "transparent")
    return CLEAR if colour == "transparent" else rgb(colour)
