"""Keeps secrets and personal data out of memory, which every agent reads and which may be published."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ai_workspace.errors import SensitiveContent
from ai_workspace.sensitive import find_sensitive, mask_all


class Masker:
    """For what is imported, where no writer is there to put it another way. It counts what it masks, by kind."""

    def __init__(self) -> None:
        self.kinds = Counter[str]()

    def __call__(self, text: str) -> str:
        if not (findings := find_sensitive(text)):
            return text
        self.kinds.update(finding.kind for finding in findings)
        return mask_all(text)[0]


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
