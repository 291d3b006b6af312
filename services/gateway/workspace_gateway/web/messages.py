"""The services word their messages in English, and for a terminal. This fits them to a page."""

import re
from itertools import count

from markupsafe import Markup

from workspace_gateway.web.language import Language

_NUMBER = re.compile(r"\d+(?:,\d{3})*")
_COMMAND = re.compile(r"`(ai-workspace [^`]*)`")
# Where a command would only show more, a page does that instead.
_POINTER = re.compile(r" `ai-workspace (\w+)[^`]*` (?:says|lists) [^.]*\.$")


def said(language: Language, message: str) -> Markup:
    """Translated if we can, and with its commands set as code."""
    parts = _COMMAND.split(_translated(language, message))
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))


def without_pointer(warning: str) -> tuple[str, str]:
    """A health warning, and the page that says more."""
    pointer = _POINTER.search(warning)
    return _POINTER.sub("", warning), "/documents" if pointer and pointer[1] == "index" else "/operations"


def _translated(language: Language, message: str) -> str:
    """A message is listed as it is, or with {0}, {1} in place of its numbers."""
    positions = count()
    pattern = _NUMBER.sub(lambda _: f"{{{next(positions)}}}", message)
    if "{" not in message and (translated := language.text(pattern)) != pattern:
        return translated.format(*_NUMBER.findall(message))
    return language.text(message)
