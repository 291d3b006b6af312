"""The text of a file while its reader is writing it."""

import re
import time
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from .model import MIB, ExtractionError, Limits

# Each stands on a line of its own before the line it describes, so that the structure survives masking, which
# moves every offset. They count as white space, and `clean` removes them from a file's own text.
PLACE = "\x1c"
HEADING = "\x1d"

CELL_SEPARATOR = " | "

_LINE_END = re.compile(r"\r\r?\n|[\r\x0b\x0c\x85\u2028\u2029]")
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*[mK]|[\x00\xad\u200b\u2060\ufeff\ufffe\uffff]")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1f\x7f-\x9f\xa0]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_UNUSUAL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\xa0\xad\u200b\u2028\u2029\u2060\ud800-\udfff\ufeff\ufffe\uffff]")


class Block(NamedTuple):
    """A paragraph, a heading, or a table with a row on each line."""

    text: str
    heading: bool = False
    table: bool = False


def clean(text: str) -> str:
    if _UNUSUAL.search(text):
        text = _CONTROL.sub(" ", _INVISIBLE.sub("", _LINE_END.sub("\n", text)))
        if _SURROGATE.search(text):
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def row_text(cells: Iterable[str]) -> str:
    """Empty cells before a value stay, so that it stands under its column."""
    values = list(cells)
    while values and not values[-1]:
        values.pop()
    return CELL_SEPARATOR.join(values).strip()


class Draft:
    def __init__(self, limits: Limits, *, ocr: bool) -> None:
        self.limits = limits
        self.ocr_allowed = ocr
        self.deadline = time.monotonic() + limits.time_allowed(ocr=ocr)
        self.title = ""
        self.text_characters = 0  # The file's own, without marks and remarks.
        self.outer_characters = 0  # How many of those came before the enclosed file being read.
        self.used_ocr = False
        self.ocr_pending = False
        self.depth = 0  # Of files within files.
        self.within = ""  # The attachment being read, which its pages and sheets are named after.
        self._parts: list[str] = []
        self._characters = 0
        self._unpacked = 0

    @property
    def has_text(self) -> bool:
        return self.text_characters > 0

    def place(self, name: str) -> None:
        """Start a page, a sheet, a slide or an attachment."""
        name = f"{self.within}, {name}" if self.within else name
        self._append(f"[{one_line(clean(name))}]", PLACE)

    def remark(self, text: str) -> None:
        """Say something about the file, such as what could not be read."""
        self._append(f"[{one_line(clean(text))}]")

    def add(self, text: str, *, heading: bool = False) -> None:
        text = clean(text).rstrip().lstrip("\n")
        if text:
            self.text_characters += len(text)
            self._append(text, HEADING if heading else "")

    def extend(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            self.add(block.text, heading=block.heading)

    def add_verbatim(self, text: str, heading_starts: Iterable[int] = ()) -> None:
        """Add cleaned text with its own spacing, given the offsets of the lines that are headings."""
        if text.strip():
            self.text_characters += len(text)
            starts = [0, *heading_starts]
            self._append(text)
            pieces = (text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))
            self._parts[-1] = f"{HEADING}\n".join(pieces)

    def expect(self, characters: int) -> None:
        """Fail early if this much more text would pass the limit."""
        if self._characters + characters > self.limits.characters:
            raise ExtractionError("too_large", f"The file has more than {self.limits.characters:,} characters of text.")

    def unpack(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > self.limits.unpacked_bytes:
            raise ExtractionError(
                "too_large", f"The file unpacks to more than {self.limits.unpacked_bytes / MIB:g} MiB."
            )

    def finish(self) -> str:
        parts, self._parts = self._parts, []
        return "".join(parts)

    def _append(self, text: str, flag: str = "") -> None:
        gap = "\n\n" if self._parts else ""
        self.expect(len(gap) + len(text))
        self._characters += len(gap) + len(text)
        self._parts += (f"{gap}{flag}\n" if flag else gap, text)
