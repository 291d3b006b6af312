"""Agents by the names that people know them by."""

from ai_workspace.api.tokens import ANY_AGENT, OWNER
from workspace_gateway.web.language import Language

_PRODUCTS = {
    "aside": "Aside",
    "chatgpt": "ChatGPT",
    "claude": "Claude",
    "claude-ai": "Claude",
    "claude-code": "Claude Code",
    "codex": "Codex",
    "cursor": "Cursor",
    "gemini": "Gemini CLI",
}


def display_name(language: Language, name: str) -> str:
    """A name that the owner made up is shown as it is."""
    people = {OWNER: language.text("You"), ANY_AGENT: language.text("anyone")}
    return (_PRODUCTS | people).get(name.casefold(), name)
