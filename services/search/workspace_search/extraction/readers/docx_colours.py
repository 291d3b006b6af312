"""What lies behind the text of a Word document."""

import re
from collections.abc import Iterable, Iterator

from .colours import CLEAR, UNTOLD, WHITE, rgb
from .package import Node, attribute, child, local

# Apart, since a pattern that starts with fixed letters is found far faster.
_BEHIND_TEXT = (rb"behindDoc=.(?:1|true)", rb"z-index: ?-", rb":background\b(?![^<>]*=.FFFFFF.[^<>]*/>)")
_HIGHLIGHTS = {
    "none": CLEAR, "white": WHITE, "black": "000000", "yellow": "FFFF00", "red": "FF0000", "green": "00FF00",
    "blue": "0000FF", "cyan": "00FFFF", "magenta": "FF00FF",
}  # fmt: skip


def paper_of(parts: Iterable[bytes]) -> str:
    """White, unless the page has a colour or something is drawn behind the text."""
    return UNTOLD if any(re.search(sign, part) for part in parts for sign in _BEHIND_TEXT) else WHITE


def highlight(name: str) -> str:
    return _HIGHLIGHTS.get(name, UNTOLD)


def shade(shading: Node | None) -> str:
    pattern, fill = attribute(shading, "val", "clear"), attribute(shading, "fill", "auto")
    if pattern == "solid":
        return rgb(attribute(shading, "color"))
    if pattern not in ("clear", "nil") or (fill == "auto" and attribute(shading, "themeFill")):
        return UNTOLD
    return CLEAR if fill == "auto" or pattern == "nil" else rgb(fill)


def _first_shade(holders: Iterable[Node], properties: str) -> str:
    found = (child(holder, properties, "shd") for holder in holders)
    return shade(next((shading for shading in found if shading is not None), None))


def fills_behind(run: Node, styles: list[Node], cells: dict[Node, tuple[Node, ...]]) -> Iterator[str]:
    """From the paragraph outwards, given its styles and those of the cells around it."""
    table_styles: tuple[Node, ...] = ()
    for holder in run.iterancestors("{*}p", "{*}tc", "{*}tr", "{*}tbl", "{*}txbxContent"):
        name = local(holder.tag)
        if name == "p":
            holders = [holder, *styles, *cells.get(holder.getparent(), ())]
            yield _first_shade(holders, "pPr")
            if any(child(each, "pPr", "framePr") is not None for each in holders):
                yield UNTOLD
        elif name == "tc":
            table_styles = cells.get(holder, ())
            yield _first_shade([holder, *table_styles], "tcPr")
        elif name == "tr":
            yield _first_shade([holder], "tblPrEx")
        else:
            yield _first_shade([holder, *table_styles], "tblPr") if name == "tbl" else UNTOLD
