"""An agent's Markdown as a part of a page: no raw HTML, no images, and links only to whole web addresses."""

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup

from ai_workspace.api.memory import is_link


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return is_link(url)


def _fit_to_page(state: StateCore) -> None:
    for token in state.tokens:
        # The page has its own outline, and its policy forbids the styles that align a column.
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h4"
        if token.attrs.pop("style", None) == "text-align:right":
            token.attrs["class"] = "right"
        for child in token.children or ():
            _show_destination(child)


def _show_destination(token: Token) -> None:
    if token.type == "link_open":
        token.attrs |= {"rel": "noreferrer", "title": token.attrs["href"]}


# An image becomes a link to it. A reference's definition would vanish from the page, so it stays text.
_parser = _Parser("commonmark", {"html": False, "breaks": True})
_parser.enable(["table", "strikethrough"]).disable(["image", "reference"])
_parser.core.ruler.push("fit_to_page", _fit_to_page)


def markdown(text: str) -> Markup:
    return Markup(_parser.render(text))
