"""A text file as an agent sees it, and edits to that which leave its secrets as they are."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from ai_workspace.api.office import WouldLose
from ai_workspace.sensitive import MASK, Finding, find_in_document, mask_of

NOTICE = "Secrets are masked. Change the text around them with file_patch, which keeps their values."
_WRITES_A_MASK = (
    "This would write a mask such as [masked credential] in place of the real value. "
    "Use file_patch on the text around the mask, or file_copy for a whole file."
)
UNCOVERS = "This would uncover a masked value. Keep the name or the heading that it stands under, or replace it too."


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Masked:
    def __init__(self, original: str) -> None:
        self._original = original
        self.secrets = find_in_document(original)
        self.text = spliced(original, [Splice(each.start, each.end, mask_of(each.kind)) for each in self.secrets])
        # Where each mask stands in `text`.
        self._masks: list[Finding] = []
        growth = 0
        for secret in self.secrets:
            start = secret.start + growth
            self._masks.append(Finding(secret.kind, start, start + len(mask_of(secret.kind))))
            growth = self._masks[-1].end - secret.end

    def edited(self, edits: Sequence[Splice]) -> str:
        """The original with these edits, which are in order and count in `text`."""
        narrowed = [part for edit in edits for part in self._around_masks(edit)]
        splices = [Splice(self._in_original(start), self._in_original(end), text) for start, end, text in narrowed]
        result = spliced(self._original, splices)
        refuse_masks(result, beyond=self._original, field="edits")
        self._require_still_masked(splices, result)
        return result

    def _around_masks(self, edit: Splice) -> list[Splice]:
        """Masks that an edit repeats at its start or its end are only there to find the place."""
        old, new = self.text[edit.start : edit.end], edit.text
        # With another number of them, there is no telling which are meant.
        if not MASK.search(new) or MASK.findall(old) != MASK.findall(new):
            return [edit]
        if len(masks := list(MASK.finditer(old))) == 1:
            before, after = MASK.split(new)
            start, end = (edit.start + offset for offset in masks[0].span())
            return [Splice(edit.start, start, before), Splice(end, edit.end, after)]
        head = Prefix.similarity(old, new)
        tail = Postfix.similarity(old[head:], new[head:])
        return [Splice(edit.start + head, edit.end - tail, new[head : len(new) - tail])]

    def _in_original(self, offset: int) -> int:
        if not (count := bisect_right(self._masks, offset, key=lambda mask: mask.start)):
            return offset
        mask, secret = self._masks[count - 1], self.secrets[count - 1]
        if offset == mask.start:
            return secret.start
        if offset < mask.end:
            raise WouldLose("An edit starts or ends inside a mask. Take all of it, or none.", field="edits")
        return secret.end + offset - mask.end

    def _require_still_masked(self, splices: Sequence[Splice], result: str) -> None:
        if not self.secrets:
            return
        found = find_in_document(result)
        for secret in self.secrets:
            if any(each.start <= secret.start < each.end for each in splices):
                continue
            shift = sum(len(text) - (end - start) for start, end, text in splices if end <= secret.start)
            count = bisect_right(found, secret.start + shift, key=lambda each: each.start)
            if not count or found[count - 1].end < secret.end + shift:
                raise WouldLose(UNCOVERS, field="edits")


# A long file is read a page at a time.
masked = lru_cache(maxsize=2)(Masked)


def spliced(text: str, splices: Sequence[Splice]) -> str:
    pieces, position = [], 0
    for splice in splices:
        pieces += [text[position : splice.start], splice.text]
        position = splice.end
    return "".join([*pieces, text[position:]])


def refuse_masks(text: str, *, beyond: str = "", field: str) -> None:
    """`beyond` is the text being replaced, whose own words may be those of a mask."""
    if len(MASK.findall(text)) > len(MASK.findall(beyond)):
        raise WouldLose(_WRITES_A_MASK, field=field)
