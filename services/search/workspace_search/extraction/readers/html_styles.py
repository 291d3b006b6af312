"""The few style properties that change how a page reads, from its style sheets and its style attributes."""

import functools
import re
from collections.abc import Iterator
from typing import Any

import cssselect2
import tinycss2

from .package import Node

Style = dict[str, str]

_WANTED = re.compile(
    r"display|visibility|text-decoration(-line)?|vertical-align|position|top|float|flex-(direction|flow)"
    r"|grid-template-columns|(margin|padding)(-left|-right|-inline(-start|-end)?)?|content"
    r"|color|background(-color|-image|-clip)?|text-shadow|-webkit-text-(stroke(-width)?|fill-color)|box-shadow"
    r"|margin-(top|bottom)|transform|grid-area|filter|mix-blend-mode"
)
_OTHER_MEDIA = re.compile(r"print|max-width|max-device-width|prefers-", re.IGNORECASE)
_PICTURE = re.compile(r"url\(|gradient\(|var\(")
_INLINE = (1_000_000, 0, 0)  # As a selector's specificity.


def styles_of(root: Node, sheets: list[str]) -> dict[Node, Style]:
    """Text that a sheet puts before or after an element is under "::before" and "::after"."""
    matcher = _matcher("\n".join([*sheets, *(node.text or "" for node in root.iter("style"))]))
    matches: dict[Node, list[Any]] = {}
    if matcher.order:
        for wrapper in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
            if found := matcher.match(wrapper):
                matches[wrapper.etree_element] = found
    for node in root.xpath("//*[@style]"):
        if declarations := _inline(node.get("style")):
            matches.setdefault(node, []).append((_INLINE, 0, None, declarations))
    return {node: _cascade(found) for node, found in matches.items()}


def _cascade(matches: list[Any]) -> Style:
    style: Style = {}
    for importance in (False, True):
        for _, _, pseudo, declarations in matches:
            for name, value, is_important in declarations:
                if is_important == importance:
                    style |= _settings(name, value, pseudo)
    return style


def _settings(name: str, value: str, pseudo: str | None) -> Style:
    if pseudo:
        if name.startswith("background") and pseudo in ("before", "after"):
            return {"::background": value}
        return {f"::{pseudo}": value} if name == "content" else {}
    if name == "background":
        return {"background-color": value, "background-image": value if _PICTURE.search(value) else "none"}
    return {name.removesuffix("-line"): value}


@functools.lru_cache(maxsize=4)  # The chapters of a book share their sheets.
def _matcher(sheet: str) -> Any:
    matcher = cssselect2.Matcher()
    for rule in _rules(tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True)):
        if declarations := _declarations(rule.content):
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:
                continue  # As a browser does with a selector that it does not know.
            for selector in selectors:
                matcher.add_selector(selector, declarations)
    return matcher


def _rules(rules: list[Any]) -> Iterator[Any]:
    """Those that apply on a wide screen."""
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content and rule.lower_at_keyword in ("media", "layer", "supports"):
            condition = tinycss2.serialize(rule.prelude)
            if not all(map(_OTHER_MEDIA.search, condition.split(","))):
                yield from _rules(tinycss2.parse_rule_list(rule.content, skip_comments=True, skip_whitespace=True))


@functools.lru_cache(maxsize=4096)
def _inline(attribute: str) -> list[tuple[str, str, bool]]:
    return _declarations(attribute) if _WANTED.search(attribute.lower()) else []


def _declarations(source: Any) -> list[tuple[str, str, bool]]:
    return [
        (each.lower_name, _value(each), each.important)
        for each in tinycss2.parse_blocks_contents(source, skip_comments=True, skip_whitespace=True)
        if each.type == "declaration" and _WANTED.fullmatch(each.lower_name)
    ]


def _value(declaration: Any) -> str:
    if declaration.lower_name == "content":
        text = "".join(token.value for token in declaration.value if token.type == "string")
        return "".join(filter(str.isprintable, text))  # Without the glyphs of icon fonts.
    return str(tinycss2.serialize(declaration.value)).strip().lower()
