"""Rewrites a text file in its own encoding and with its own line ends."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.jobs import Edit
from ai_workspace.api.office import WouldLose
from ai_workspace.common.decoding import USUAL_ENCODINGS, NotText, decode, decoded
from workspace_files.beneath import composed
from workspace_files.text.lines import LINE_END, compare, lines_of
from workspace_files.text.masking import Splice, masked, refuse_masks

# Composing anything else would swap characters that CP949 has, such as the ohm sign, for their look-alikes.
_HANGUL_LETTERS = re.compile("[가-힣]?[\u1100-\u11ff]+")


def text_in(data: bytes) -> str | None:
    try:
        text = decode(data)
    except NotText:
        return None
    return None if "\0" in text else text


def encoding_of(data: bytes, text: str) -> tuple[str, str] | None:
    """The encoding and the byte order mark that turn `text` back into `data`. A damaged file has none."""
    encoding = decoded(data).encoding
    if encoding not in (*USUAL_ENCODINGS, "cp1252", "cp932"):  # More likely damaged than written so.
        return None
    marks = (mark for mark in ("", "\ufeff") if (mark + text).encode(encoding, "replace") == data)
    return next(((encoding, mark) for mark in marks), None)


@dataclass(frozen=True)
class TextFile:
    text: str
    encoding: str
    byte_order_mark: str

    @classmethod
    def of(cls, data: bytes) -> Self:
        if (text := text_in(data)) is None:
            raise InvalidRequest("This file is not text. For Word, Excel and PDF, use document_edit.", field="path")
        if not (form := encoding_of(data, text)):
            raise WouldLose("The file mixes encodings or has damaged characters, and saving it would lose them.")
        return cls(text, *form)

    def rewritten(self, content: str) -> bytes:
        content = content.removeprefix("\ufeff")
        refuse_masks(content, beyond=self.text, field="content")
        ends = self._line_ends()
        if len(ends) < 2:
            return self._encoded(self._with_own_ends(content), "content")
        # The file mixes line ends, so each line that stays keeps its own.
        old, new = lines_of(self.text), lines_of(self._with_own_ends(content))
        bare_old, bare_new = ([LINE_END.sub("\n", line) for line in lines] for lines in (old, new))
        for tag, old_start, old_end, new_start, new_end in compare(bare_old, bare_new):
            if tag == "equal":
                new[new_start:new_end] = old[old_start:old_end]
        return self._encoded("".join(new), "content")

    def patched(self, edits: Sequence[Edit]) -> bytes:
        # In the masked text, or whether oldText is found would spell out a secret.
        seen = masked(self.text)
        found = sorted(
            Splice(*_place_of(edit, number, seen.text), self._with_own_ends(edit.new_text))
            for number, edit in enumerate(edits, 1)
        )
        if any(first.end > second.start for first, second in pairwise(found)):
            raise InvalidRequest("Two edits overlap. Join them into one.", field="edits")
        return self._encoded(seen.edited(found), "edits")

    def _line_ends(self) -> list[str]:
        pairs = self.text.count("\r\n")
        counts = Counter({"\n": self.text.count("\n") - pairs, "\r\n": pairs, "\r": self.text.count("\r") - pairs})
        return [end for end, count in counts.most_common() if count]

    def _with_own_ends(self, text: str) -> str:
        ends = self._line_ends()
        return LINE_END.sub(ends[0], text) if ends else text

    def _encoded(self, text: str, field: str) -> bytes:
        if not self.encoding.startswith("utf"):
            text = _HANGUL_LETTERS.sub(lambda letters: composed(letters[0]), text)
        try:
            return (self.byte_order_mark + text).encode(self.encoding)
        except UnicodeEncodeError as error:
            character = f"U+{ord(error.object[error.start]):04X}"
            raise WouldLose(
                f"The file is in {self.encoding}, which has no {character}. Leave it out.", field=field
            ) from None


def _place_of(edit: Edit, number: int, text: str) -> tuple[int, int]:
    """A line end matches any line end, since models write \\n whatever they read."""
    any_end = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"
    pattern = re.compile(any_end.join(map(re.escape, LINE_END.split(edit.old_text))))
    if not (first := pattern.search(text)):
        raise InvalidRequest(
            f"Edit {number}: oldText is not in the file. Copy it as file_read gives it.", field="edits"
        )
    if pattern.search(text, first.start() + 1):
        raise InvalidRequest(f"Edit {number}: oldText occurs more than once. Add text around it.", field="edits")
    return first.span()
