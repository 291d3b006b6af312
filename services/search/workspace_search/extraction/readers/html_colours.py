"""Which of a page's text has the colour of what lies behind it."""

import functools
import re

from tinycss2 import color3

from .colours import CLEAR, UNTOLD, WHITE, blends, rgb
from .html_styles import Style
from .package import Node

# With one of these, an element may stand on something that is not its parent, or show letters of any colour.
_MOVES = ("transform", "grid-area", "filter", "mix-blend-mode")
_EFFECTS = (
    "text-shadow",
    "-webkit-text-stroke",
    "-webkit-text-stroke-width",
    "-webkit-text-fill-color",
    "background-clip",
)
_OWN_INK = frozenset({"a", "button", "select", "input", "textarea", "mark", "svg", "dialog"})
_UNSET = (None, "none", "initial", "unset")
_NEGATIVE = re.compile(r"-\.?\d")


def blending_elements(root: Node, styles: dict[Node, Style]) -> set[Node]:
    """Call it only if all of the page's style sheets are known."""
    if not any("color" in style for style in styles.values()) and not root.xpath("//font[@color] | //body[@text]"):
        return set()
    # Whatever is taken out of the flow may lie behind the text around it.
    layered = {above for node, style in styles.items() if _is_layer(style) for above in node.iterancestors()}
    colours: dict[Node, tuple[str, str, bool]] = {None: (UNTOLD, UNTOLD if root in layered else WHITE, False)}
    found = set()
    for node in root.iter():
        style = styles.get(node, {})
        ink, ground, has_effect = colours[node.getparent()]
        if own := _ground(node, style):
            ground = UNTOLD if node in layered else own
        elif _is_layer(style) or any(style.get(name) not in _UNSET for name in _MOVES):
            ground = UNTOLD
        ink = _ink(node, style) or ink
        has_effect = has_effect or any(style.get(name) not in _UNSET for name in _EFFECTS)
        colours[node] = ink, ground, has_effect
        if not has_effect and blends(ink, [ground]):
            found.add(node)
    return found


def _is_layer(style: Style) -> bool:
    is_pulled = any(name.startswith("margin") and _NEGATIVE.search(value) for name, value in style.items())
    return is_pulled or style.get("position") in ("absolute", "fixed") or "grid-area" in style


def _ink(node: Node, style: Style) -> str:
    stored = style.get("color") or node.get({"font": "color", "body": "text"}.get(node.tag, "-"))
    if not stored:
        return UNTOLD if node.tag in _OWN_INK else CLEAR
    return CLEAR if stored == "inherit" else _colour(stored) or UNTOLD


def _ground(node: Node, style: Style) -> str:
    has_picture = style.get("background-image") not in _UNSET or node.get("background") or "::background" in style
    if has_picture or "inset" in style.get("box-shadow", ""):
        return UNTOLD
    if stored := style.get("background-color") or node.get("bgcolor"):
        return CLEAR if stored in _UNSET else _colour(stored)
    return UNTOLD if node.tag in _OWN_INK and node.tag != "a" else CLEAR


@functools.lru_cache(maxsize=256)
def _colour(stored: str) -> str:
    parsed = color3.parse_color(stored)
    if not isinstance(parsed, color3.RGBA):
        return rgb(stored.strip())  # Attributes may leave out the #.
    if parsed.alpha < 1:
        return UNTOLD if parsed.alpha else CLEAR
    return "".join(f"{round(min(max(part, 0), 1) * 255):02X}" for part in parsed[:3])
