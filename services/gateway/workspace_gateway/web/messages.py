"""A service sends a code, and a message in English for a terminal. This fits them to a page."""

import re

from markupsafe import Markup

from ai_workspace.api.errors import HubError
from workspace_gateway.web.labels import LABELS
from workspace_gateway.web.language import Language

_COMMAND = re.compile(r"`(ai-workspace [^`]*)`")
# Each of these has many causes, and only the message says which.
_BROAD_CODES = {"excluded", "extraction_failed", "too_large", "unsupported", "failed", "cancelled"}


def said(language: Language, message: str, **values: object) -> Markup:
    """With its commands set as code."""
    parts = _COMMAND.split(language.text(message, **values))
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))


def explained(language: Language, code: str | None, message: str, **values: object) -> Markup:
    """Why a file, a folder or a job is as it is."""
    words = LABELS["why"].get(code or "")
    if language.code == "en" or not words:
        return said(language, message)
    return _with_cause(said(language, words, **values), said(language, message) if code in _BROAD_CODES else "")


def refusal(language: Language, error: HubError) -> Markup:
    if language.code == "en" or language.text(error.message) != error.message:
        return said(language, error.message)
    if limit := error.details.get("max_characters"):
        return Markup.escape(language.text("Shorten this to at most {limit} characters.", limit=limit))
    words = LABELS["error"].get(error.code, LABELS["error"][HubError.code])
    return _with_cause(said(language, words), said(language, error.message))


def _with_cause(words: Markup, cause: str) -> Markup:
    return Markup('{} <span class="hint">{}</span>').format(words, cause) if cause else words
