"""Keeps secrets and personal data out of memory, which every agent reads and which may be published."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ai_workspace.common.errors import SensitiveContent
from ai_workspace.sensitive import find_sensitive, mask_all, mask_with_kinds


class Masker:
    """For what is imported, where no writer is there to put it another way. It counts what it masks, by kind."""

    def __init__(self) -> None:
        self.kinds = Counter[str]()

    def __call__(self, text: str) -> str:
        masked, kinds = mask_with_kinds(text)
        self.kinds.update(kinds)
        return masked

    def within(self, text: str, limit: int) -> str:
        """Masked, and cut if it is then over the limit: a mask can be longer than its value."""
        fitted = masked = self(text)
        end = limit - 1
        while len(fitted) > limit:
            # What is left at a cut can look sensitive, and its mask needs room too.
            fitted = mask_all(masked[:end] + "…")[0]
            end = max(end - (len(fitted) - limit), 0)
        return fitted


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
