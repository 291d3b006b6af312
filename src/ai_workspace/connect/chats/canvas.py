"""ChatGPT's Canvas documents, which an export holds only as the calls that wrote them."""

import json
import re
from contextlib import suppress
from typing import Any

_CREATE, _UPDATE = "canmore.create_textdoc", "canmore.update_textdoc"
CALLS = (_CREATE, _UPDATE)

_WHOLE = re.compile(r"(?:\(\?s\))?\^?(?:\.|\[\\s\\S])[*+]\$?")
_ESCAPED = re.compile(r"\\.|\[(?:\\.|[^]\\])*]")
_MOST_REPEATS = 2


class Canvas:
    def __init__(self) -> None:
        # By name, the one that is open last.
        self._documents: dict[str, str] = {}

    def after(self, call: str, arguments: str) -> str:
        """The document as this call left it, under its name."""
        try:
            given = json.loads(arguments, strict=False)
            if call == _CREATE:
                return self._opened(str(given.get("name") or "Canvas"), str(given["content"]))
            # A change that cannot be made is kept as the words that it would have put in.
            unplaced = [update["replacement"] for update in given["updates"] if not self._has_applied(update)]
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            # The call was cut off, and still holds most of the text.
            return arguments
        name = next(reversed(self._documents), "Canvas")
        changed = [self._documents[name]] if len(unplaced) < len(given["updates"]) else []
        return "\n\n".join([name, *changed, *map(str, unplaced)])

    def _opened(self, name: str, text: str) -> str:
        self._documents.pop(name, None)
        self._documents[name] = text
        return f"{name}\n\n{text}"

    def _has_applied(self, update: dict[str, Any]) -> bool:
        pattern, replacement = update["pattern"], update["replacement"]
        if _WHOLE.fullmatch(pattern):
            self._opened(next(reversed(self._documents), "Canvas"), replacement)
            return True
        for name, text in reversed(list(self._documents.items()) if _is_quick(pattern) else []):
            with suppress(re.error, IndexError):
                changed, count = re.subn(
                    pattern, replacement, text, count=0 if update.get("multiple") else 1, flags=re.S
                )
                if count:
                    self._opened(name, changed)
                    return True
        return False


def _is_quick(pattern: str) -> bool:
    """A model wrote it, and a repeated group or many open repeats can take hours to fail."""
    bare = _ESCAPED.sub(".", pattern.replace(r"\s*", " ").replace(r"\s+", " "))
    return not re.search(r"\)[*+{]", bare) and len(re.findall(r"[*+{]", bare)) <= _MOST_REPEATS
