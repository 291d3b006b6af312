"""Keeps secrets and personal data out of memory, which every agent reads and which may be published."""

from collections.abc import Mapping, Sequence

from ai_workspace.errors import SensitiveContent
from ai_workspace.sensitive import find_sensitive


def refuse_sensitive(fields: Mapping[str, str | Sequence[str] | None], prefix: str = "") -> None:
    for name, value in fields.items():
        texts = [value] if isinstance(value, str) else value or ()
        for position, text in enumerate(texts, 1):
            if findings := find_sensitive(text):
                where = "This" if isinstance(value, str) else f"Item {position}"
                kind = findings[0].kind
                raise SensitiveContent(
                    f"{where} holds what looks like {'an' if kind[0] in 'aeiou' else 'a'} {kind}, "
                    f"from character {findings[0].start + 1}. Nothing was saved. Describe it without the value.",
                    field=prefix + name,
                    kind=kind,
                )
