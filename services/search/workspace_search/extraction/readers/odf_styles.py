"""What OpenDocument's styles do to text, and the numbers of its lists."""

from collections.abc import Iterable

from ..marks import hidden, lowered, raised, struck
from .numbering import BY_FIRST_NUMERAL, Level, NumberedList
from .package import Node, attribute, local

STYLE_TAGS = ("style", "list-style", "outline-style")
OUTLINE = ""
_SETTINGS = ("text-position", "text-line-through-style", "display")


class OdfStyles:
    def __init__(self) -> None:
        self._settings: dict[str, dict[str, str]] = {}
        self._parents: dict[str, str] = {}
        self.lists: dict[str, NumberedList] = {}

    def learn(self, styles: Iterable[Node]) -> None:
        for style in styles:
            name, kind = attribute(style, "name"), local(style.tag)
            if kind == "style":
                own = {
                    key: found
                    for part in style
                    for key in (*_SETTINGS, "visibility")
                    if (found := attribute(part, key))
                }
                self._settings[name], self._parents[name] = own, attribute(style, "parent-style-name")
            else:
                levels = {int(attribute(each, "level", "1")) - 1: _level(each) for each in style}
                self.lists[name if kind == "list-style" else OUTLINE] = NumberedList(levels)

    def is_hidden(self, style: str) -> bool:
        return self._setting(style, "display") == "false" or self._setting(style, "visibility") == "hidden"

    def marked(self, text: str, styles: Iterable[str]) -> str:
        """`styles` go from the innermost outwards."""
        names = [style for style in styles if style in self._settings]
        if not names or not text.strip():
            return text
        position, line, display = (
            next(filter(None, (self._setting(name, key) for name in names)), "") for key in _SETTINGS
        )
        if position.startswith(("sub", "-")):
            text = lowered(text)
        elif position[:1] not in ("", "0"):
            text = raised(text)
        text = struck(text) if line not in ("", "none") else text
        return hidden(text) if display == "none" else text

    def _setting(self, style: str, key: str) -> str:
        seen = set()
        while style in self._settings and style not in seen:
            if key in self._settings[style]:
                return self._settings[style][key]
            seen.add(style)
            style = self._parents[style]
        return ""


def _level(node: Node) -> Level:
    numerals, depth = attribute(node, "num-format"), int(attribute(node, "level", "1"))
    if not numerals:
        return Level("", "none")
    shown = range(max(1, depth - int(attribute(node, "display-levels", "1")) + 1), min(depth, 9) + 1)
    template = attribute(node, "num-prefix") + ".".join(f"%{each}" for each in shown) + attribute(node, "num-suffix")
    return Level(template, BY_FIRST_NUMERAL.get(numerals[0], ""), int(attribute(node, "start-value", "1")))
