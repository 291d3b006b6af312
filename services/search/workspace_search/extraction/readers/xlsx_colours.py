"""The colours of a workbook's letters and fills."""

from .colours import CLEAR, UNTOLD, WHITE, blends, rgb, theme_colours
from .package import Node, attribute, child

_THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)), "hlink", "folHlink")
_USUAL_PALETTE = {"0": "000000", "1": WHITE, "8": "000000", "9": WHITE, "64": UNTOLD, "65": UNTOLD}


class Palette:
    def __init__(self, styles: Node, theme: Node | None) -> None:
        named = {"lt1": WHITE, "dk1": "000000"} if theme is None else theme_colours(theme)
        self._theme = {str(number): named.get(name, UNTOLD) for number, name in enumerate(_THEME_ORDER)}
        own = enumerate(styles.iterfind("{*}colors/{*}indexedColors/*"))
        self._indexed = _USUAL_PALETTE | {str(number): rgb(each.get("rgb", "")[-6:]) for number, each in own}

    def ink(self, font: Node | None) -> str:
        return self._colour(child(font, "color"))

    def ground(self, fill: Node) -> str:
        pattern = child(fill, "patternFill")
        kind = attribute(pattern, "patternType", "none")
        if pattern is None or kind not in ("none", "solid"):
            return UNTOLD
        return WHITE if kind == "none" else self._colour(child(pattern, "fgColor"))

    def rule_hides(self, rule: Node) -> bool:
        """For the format that a condition applies."""
        fill = child(rule, "fill")
        ground = CLEAR if fill is None else self._colour(child(fill, "patternFill", "bgColor"))
        return blends(self.ink(child(rule, "font")), [ground, WHITE])

    def _colour(self, node: Node | None) -> str:
        if node is None:
            return UNTOLD
        if (index := node.get("indexed")) is not None:
            base = self._indexed.get(index, f"indexed {index}")
        else:
            base = self._theme.get(node.get("theme")) or rgb(node.get("rgb", "")[-6:])
        tint = round(float(node.get("tint", 0)), 2)
        return f"{base} {tint}" if tint and base != UNTOLD else base
