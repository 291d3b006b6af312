"""A service sends a code, and a message in English for a terminal. This fits them to a page."""

import re

from markupsafe import Markup

from ai_workspace.api.errors import HubError
from workspace_gateway.web.causes import CAUSES
from workspace_gateway.web.labels import LABELS
from workspace_gateway.web.language import Language

_COMMAND = re.compile(r"`(ai-workspace [^`]*)`")
# Each of these has many causes, and only the message says which.
_BROAD_CODES = {"excluded", "extraction_failed", "too_large", "unsupported", "failed", "cancelled"}


def said(message: str) -> Markup:
    """As it is, with its commands set as code."""
    parts = _COMMAND.split(message)
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))


def explained(language: Language, code: str | None, message: str, cause: str = "", **values: object) -> Markup:
    """Why a file, a folder or a job is as it is. `cause` is a finer code than `code`."""
    if cause in CAUSES:
        return said(language.text(CAUSES[cause]))
    words = LABELS["why"].get(code or "")
    if language.code == "en" or not words:
        return said(message)
    return _with_cause(said(language.text(words, **values)), said(message) if code in _BROAD_CODES else "")


def refusal(language: Language, error: HubError) -> Markup:
    if (cause := error.details.get("cause")) in CAUSES:
        return said(language.text(CAUSES[cause]))
    # What the pages' own code raises is a text of theirs, and has its Korean like any other.
    own_words = error.message if error.is_relayed else language.text(error.message)
    if language.code == "en" or own_words != error.message:
        return said(own_words)
    if limit := error.details.get("max_characters"):
        return Markup.escape(language.text("Shorten this to at most {limit} characters.", limit=limit))
    words = LABELS["error"].get(error.code, LABELS["error"][HubError.code])
    return _with_cause(said(language.text(words)), said(error.message))


def _with_cause(words: Markup, cause: str) -> Markup:
    return Markup('{} <span class="hint">{}</span>').format(words, cause) if cause else words
