"""What goes into an extraction and what comes out."""

from dataclasses import dataclass, field
from typing import Literal

from ai_workspace.api.causes import Cause
from ai_workspace.common.decoding import NotText

# Raise this when a file's text or passages would change, so that stored text is refreshed.
EXTRACTOR_VERSION = 2

MIB = 1024 * 1024

Reason = Literal["encrypted", "too_large", "empty", "unsupported", "needs_ocr", "extraction_failed"]


@dataclass(frozen=True)
class Limits:
    """What one file may cost, and what in it is left out. With OCR, `ocr_seconds` takes the place of `seconds`."""

    seconds: float = 120
    ocr_seconds: float = 1800
    memory_bytes: int = 768 * MIB
    unpacked_bytes: int = 512 * MIB
    characters: int = 10_000_000
    exclude: str = ""  # The owner's patterns, for the files within a file.

    def time_allowed(self, *, ocr: bool) -> float:
        return self.ocr_seconds if ocr else self.seconds


@dataclass(frozen=True, slots=True)
class Passage:
    """`text[start:end]`, and the page, sheet, slide or heading where it stands (empty if there is none)."""

    start: int
    end: int
    location: str
    header: str = ""  # Of the table that it continues.


@dataclass(frozen=True, slots=True)
class TableSpan:
    """`text[start:end]` is the rows below `header`."""

    start: int
    end: int
    header: str


@dataclass(frozen=True)
class Extraction:
    text: str
    title: str
    passages: list[Passage]
    ocr: bool = False
    redactions: int = 0
    ocr_pending: bool = False
    tables: list[TableSpan] = field(default_factory=list)


class ExtractionError(Exception):
    """A file that gave no text. The message names the cause and never quotes the file."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason: Reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


def damaged(detail: str) -> ExtractionError:
    return ExtractionError("extraction_failed", f"The file is damaged or incomplete: {detail}.")


def password_protected() -> ExtractionError:
    return ExtractionError("encrypted", "The file is protected by a password. Save a copy without one.")


def explain(error: Exception) -> ExtractionError:
    """A library's own message may quote the file, so only the name of its error is kept."""
    if isinstance(error, ExtractionError):
        return error
    if isinstance(error, NotText):
        return damaged("it holds binary data, or UTF-16 without a byte order mark")
    if isinstance(error, MemoryError):
        return ExtractionError("too_large", Cause.OUT_OF_MEMORY)
    return ExtractionError(
        "extraction_failed", f"The file could not be parsed ({type(error).__name__}). It may be damaged."
    )
