"""The text of a file while its reader is writing it."""

import re
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from unstructured.documents.elements import Element, Table, Title

from .elements import CellTable, Enclosed, Merge, Row, table_lines
from .marks import unread
from .model import MIB, ExtractionError, Limits

# Each stands on a line of its own before the line it describes, so that the structure survives masking, which
# moves every offset. They count as white space, and `clean` removes them from a file's own text.
PLACE = "\x1c"
HEADING = "\x1d"
TABLE = "\x1e"
BODY = "\x1f"  # What follows a table.

END_OF = "end of "

_LINE_END = re.compile(r"\r\r?\n|[\r\x0b\x0c\x85\u2028\u2029]")
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*[mK]|[\x00\xad\u200b\u2060\ufeff\ufffe\uffff]")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1f\x7f-\x9f\xa0]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_UNUSUAL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\xa0\xad\u200b\u2028\u2029\u2060\ud800-\udfff\ufeff\ufffe\uffff]")


@dataclass
class FileTable:
    """A table as cells, not masked. `location` is its sheet, page or slide, or else the heading above it."""

    location: str
    rows: list[Row]
    merged: Sequence[Merge] = ()
    hidden_columns: Sequence[int] = ()
    hidden: bool = False  # Its whole sheet or slide is.
    sheet: str = ""  # The name of the sheet that it fills, if it does.


def clean(text: str) -> str:
    if _UNUSUAL.search(text):
        text = _CONTROL.sub(" ", _INVISIBLE.sub("", _LINE_END.sub("\n", text)))
        if _SURROGATE.search(text):
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


class Draft:
    def __init__(self, limits: Limits, *, ocr: bool, tables: bool = False) -> None:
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
        self.location = ""
        self.in_hidden_place = False
        self.tables: list[FileTable] | None = [] if tables else None  # When they are wanted in place of the text.
        self.pictures_seen: set[int] = set()
        self._heading = ""
        self._in_table = False
        self._parts: list[str] = []
        self._characters = 0
        self._unpacked = 0

    @property
    def has_text(self) -> bool:
        return self.text_characters > 0

    def place(self, name: str, *, hidden: bool = False) -> None:
        """Start a page, a sheet, a slide or an attachment."""
        self.location = one_line(clean(f"{self.within}, {name}" if self.within else name))
        self.in_hidden_place = hidden
        self._append(f"[{self.location}]", PLACE)
        if hidden:
            self.remark(f"hidden {name.partition(' ')[0]}")

    @contextmanager
    def inside(self, name: str, *, resume: bool) -> Iterator[None]:
        """Write a file within the file. With `resume`, the text goes on afterwards where it was."""
        outer = self.within, self.location, self.in_hidden_place
        self.place(name)
        self.within = opened = self.location
        yield
        self.within, self.location, self.in_hidden_place = outer
        if resume:
            self._append(f"[{END_OF}{opened}]", PLACE)

    def remark(self, text: str) -> None:
        """Say something about the file."""
        self._append(f"[{one_line(clean(text))}]")

    def unread(self, why: str) -> None:
        """Say that something is missing here."""
        self._append(unread(one_line(clean(why))))

    def add(self, text: str, *, heading: bool = False) -> None:
        self._write(text, HEADING if heading else "")
        if heading:
            self._heading = one_line(text)

    def extend(self, elements: Iterable[Element]) -> None:
        for element in elements:
            if isinstance(element, Enclosed):
                element.read()
            elif isinstance(element, CellTable) and self.tables is not None:
                self.add_rows(element.rows, element.merged)
            elif isinstance(element, Table):
                self._write(element.text, TABLE)
            else:
                self.add(element.text, heading=isinstance(element, Title))

    def add_rows(
        self, rows: Iterable[Row], merged: Sequence[Merge] = (), hidden_columns: Sequence[int] = (), sheet: str = ""
    ) -> None:
        """Add a table that is too long to hold as an element."""
        if self.tables is None:
            lines, characters = [], 0
            for line in table_lines(rows, merged, hidden_columns):
                lines.append(line)
                characters += len(line)
                self.expect(characters)
            self._write("\n".join(lines), TABLE)
        elif filled := [_cleaned(row) for row in rows if any(row.cells)]:
            location = self.location or self._heading
            self.tables.append(FileTable(location, filled, merged, hidden_columns, self.in_hidden_place, sheet))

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
        if self.tables is None and self._characters + characters > self.limits.characters:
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

    def _write(self, text: str, flag: str) -> None:
        if text := clean(text).rstrip().lstrip("\n"):
            self.text_characters += len(text)
            self._append(text, flag)

    def _append(self, text: str, flag: str = "") -> None:
        gap = "\n\n" if self._parts else ""
        self.expect(len(gap) + len(text))
        self._characters += len(gap) + len(text)
        if not flag and self._in_table:
            flag = BODY
        self._in_table = flag == TABLE
        self._parts += (f"{gap}{flag}\n" if flag else gap, text)


def _cleaned(row: Row) -> Row:
    whole = "".join(row.cells)
    return row if clean(whole) == whole else row._replace(cells=[clean(cell) for cell in row.cells])
