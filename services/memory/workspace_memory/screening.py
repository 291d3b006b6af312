"""Keeps secrets and personal data out of memory, which every agent reads and which may be published."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from pydantic import BaseModel

from ai_workspace.api.errors import SensitiveContent
from ai_workspace.api.memory import Masked
from ai_workspace.sensitive import find_sensitive, mask_all, mask_note, mask_with_kinds
from workspace_memory.model.bodies import MAX_CONTENT, MAX_TEXT

RequestT = TypeVar("RequestT", bound=BaseModel)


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


def masked(request: RequestT, fields: Iterable[str]) -> tuple[RequestT, list[Masked]]:
    """The request without the sensitive values in these fields, and what was taken from each."""
    found: list[Masked] = []

    def mask(field: str, text: str) -> str:
        kept, kinds = mask_note(text)
        found.extend(each for kind in kinds if (each := Masked(field=field, kind=kind)) not in found)
        # A mask can be longer than its value.
        limit = MAX_CONTENT if field == "content" else MAX_TEXT
        return kept if len(kept) <= limit else Masker().within(kept, limit)

    changes = {
        field: mask(field, value) if isinstance(value, str) else [mask(field, text) for text in value]
        for field in fields
        if (value := getattr(request, field))
    }
    return request.model_copy(update=changes) if found else request, found
