"""A file within a file is left out by the same rules as a file in a folder."""

import functools
import unicodedata

from workspace_search.exclusions import Exclusions

from ..draft import Draft

_rules = functools.cache(Exclusions)


def excluded_part(path: str, draft: Draft) -> tuple[str, str] | None:
    """The file or the topmost folder above it that is left out, and why."""
    rules = _rules(draft.limits.exclude)
    path = unicodedata.normalize("NFC", path).replace("\\", "/").removeprefix("./").strip("/ ")
    for folder in (path[:position] for position, char in enumerate(path) if char == "/"):
        if why := rules.of_folder(folder):
            return f"{folder}/", why
    return (path, why) if (why := rules.of_file(path)) else None


def passes_over(name: str, draft: Draft) -> bool:
    """Whether the file is left out. If it is, the text now says so."""
    if excluded := excluded_part(name, draft):
        draft.unread(excluded[1])
    return excluded is not None
