"""What Word works out when it shows a paragraph: whether it is a heading, its number, and how its text looks."""

import functools
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator

from .colours import UNTOLD, rgb
from .docx_colours import shade
from .numbering import spell_number
from .package import Node, attribute, child, local, parse

_LOOKS = ("{*}strike", "{*}dstrike", "{*}vanish", "{*}vertAlign", "{*}position", "{*}color", "{*}highlight", "{*}shd")
# These show letters of any colour.
_EFFECTS = ("{*}outline", "{*}shadow", "{*}emboss", "{*}imprint", "{*}textOutline", "{*}textFill", "{*}glow")
_HEADING = re.compile(r"heading \d|title", re.IGNORECASE | re.ASCII)


def value(node: Node | None, *path: str) -> str:
    return attribute(child(node, *path), "val")


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def _look(properties: Node | None) -> dict[str, str]:
    settings = () if properties is None else properties.iterchildren(*_LOOKS, *_EFFECTS)
    return {local(each.tag): shade(each) if local(each.tag) == "shd" else attribute(each, "val") for each in settings}


def _look_of(styles: Iterable[Node]) -> dict[str, str]:
    return dict(ChainMap(*(_look(child(style, "rPr")) for style in styles)))


def ink_of(look: dict[str, str]) -> str:
    return UNTOLD if any(is_on(look.get(local(tag))) for tag in _EFFECTS) else rgb(look["color"])


def _by_id(parent: Node | None, tag: str, key: str) -> dict[str, Node]:
    return {attribute(node, key): node for node in (() if parent is None else parent.iterchildren(f"{{*}}{tag}"))}


# A style sheet is often larger than its document, and the same in every file made from one template.
@functools.lru_cache(maxsize=6)
def _definitions(part: bytes, tag: str, key: str) -> dict[str, Node]:
    return _by_id(parse(part), tag, key) if part else {}


class Styles:
    def __init__(self, styles: bytes, numbering: bytes) -> None:
        self._styles = _definitions(styles, "style", "styleId")
        self._lists = _definitions(numbering, "num", "numId")
        self._schemes = _definitions(numbering, "abstractNum", "abstractNumId")
        self._inherited: dict[str, tuple[str, str, bool]] = {}
        self._looks: dict[tuple[tuple[Node, ...], str, str], dict[str, str]] = {}
        self._levels: dict[str, dict[int, Node]] = {}
        self._counters: dict[str, dict[int, int]] = {}

    def describe(self, properties: Node | None) -> tuple[str, bool]:
        """A paragraph's number or bullet, and whether it is a heading. Call once a paragraph, in order."""
        if properties is None:
            return "", False
        list_id, level, heading = self._style(value(properties, "pStyle"))
        if (own := child(properties, "numPr")) is not None:
            list_id, level = value(own, "numId") or list_id, value(own, "ilvl") or level
        if outline := value(properties, "outlineLvl"):
            heading = outline != "9"
        return self._label(list_id, int(level or 0)) if list_id in self._lists else "", heading

    def look(self, table_styles: tuple[Node, ...], paragraph_style: str, properties: Node | None) -> dict[str, str]:
        """A run's strike, hiding, position and colours, from its styles and its own properties."""
        key = table_styles, paragraph_style, value(properties, "rStyle")
        if key not in self._looks:
            levels = [_look_of(self.ancestry(key[2])), _look_of(self.ancestry(paragraph_style)), _look_of(table_styles)]
            look = self._looks[key] = dict(ChainMap(*levels))
            for name in {"strike", "vanish"} & look.keys():  # Set by two styles, these cancel out.
                look[name] = str(sum(is_on(level.get(name)) for level in levels) % 2)
        return self._looks[key] | _look(properties)

    def _style(self, name: str) -> tuple[str, str, bool]:
        if name not in self._inherited:
            chain = list(self.ancestry(name))

            def setting(*path: str) -> str:
                return next(filter(None, (value(style, "pPr", *path) for style in chain)), "")

            named = bool(chain and _HEADING.fullmatch(value(chain[0], "name")))
            heading = named or setting("outlineLvl") not in ("", "9")
            self._inherited[name] = setting("numPr", "numId"), setting("numPr", "ilvl"), heading
        return self._inherited[name]

    def ancestry(self, name: str) -> Iterator[Node]:
        seen = set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")

    def _label(self, list_id: str, level: int) -> str:
        # Lists of one scheme count on from each other, unless one of them restarts.
        counters = self._counters.setdefault(value(self._lists[list_id], "abstractNumId"), {})
        levels = self._levels.get(list_id) or self._open_list(list_id, counters)
        if level not in levels:
            return ""
        if value(levels[level], "numFmt") == "bullet":
            return "•"

        def start(depth: int) -> int:
            return int(value(levels.get(depth), "start") or 1)

        def numeral(slot: re.Match[str]) -> str:
            depth = int(slot[1]) - 1
            legal = child(levels[level], "isLgl") is not None
            return spell_number(counters.get(depth, start(depth)), "" if legal else value(levels.get(depth), "numFmt"))

        counters[level] = counters.get(level, start(level) - 1) + 1
        for deeper in [depth for depth in counters if depth > level and value(levels.get(depth), "lvlRestart") != "0"]:
            del counters[deeper]
        return re.sub(r"%(\d)", numeral, value(levels[level], "lvlText"))

    def _open_list(self, list_id: str, counters: dict[int, int]) -> dict[int, Node]:
        scheme = self._schemes.get(value(self._lists[list_id], "abstractNumId"))
        if shared := value(scheme, "numStyleLink"):
            scheme = next((each for each in self._schemes.values() if value(each, "styleLink") == shared), scheme)
        levels = {int(depth): level for depth, level in _by_id(scheme, "lvl", "ilvl").items()}
        for depth, override in _by_id(self._lists[list_id], "lvlOverride", "ilvl").items():
            if (level := child(override, "lvl")) is not None:
                levels[int(depth)] = level
            if restart := value(override, "startOverride"):
                counters[int(depth)] = int(restart) - 1
        self._levels[list_id] = levels
        return levels
