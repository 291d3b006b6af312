"""One extraction from start to end: read, mask, cut. Runs in the child process."""

import re
from typing import Any

from ai_workspace.sensitive import mask_document

from .draft import PLACE, Draft, FileTable, clean, one_line
from .model import Extraction, ExtractionError, Limits
from .passages import cut
from .readers import read_file

_TITLE_CHARACTERS = 200
_PRIVATE_KEY = re.compile(
    r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----)((?:(?!-----).){1,8000})(-----END [A-Z0-9 ]*-----)", re.S
)
_KEY_LINE = re.compile(r" *[A-Za-z0-9+/=]{16,} *")


def extract(data: bytes, filename: str, limits: Limits, *, ocr: bool) -> Extraction:
    draft = Draft(limits, ocr=ocr)
    read_file(data, filename, draft)
    if not draft.has_text:
        if draft.ocr_pending:
            raise ExtractionError("needs_ocr", "The file holds only scans or pictures, which need OCR.")
        raise ExtractionError("empty", "The file holds no text.")
    masked, redactions = mask_document(_PRIVATE_KEY.sub(_in_one_piece, draft.finish()))
    text, passages, tables = cut(masked)
    title, _ = mask_document(one_line(clean(draft.title)))
    return Extraction(text, title[:_TITLE_CHARACTERS], passages, draft.used_ocr, redactions, draft.ocr_pending, tables)


def answer(data: bytes, filename: str, limits: Limits, *, ocr: bool) -> tuple[dict[str, Any], bytes]:
    """An extraction as it goes to the parent."""
    found = extract(data, filename, limits, ocr=ocr)
    fields: dict[str, Any] = vars(found) | {
        "passages": [(each.start, each.end, each.location, each.header) for each in found.passages],
        "tables": [(each.start, each.end, each.header) for each in found.tables],
    }
    return fields, fields.pop("text").encode()


def read_tables(data: bytes, filename: str, limits: Limits) -> list[FileTable]:
    """Every table of a file, in order. The cells are not masked, and the limit on characters does not apply."""
    draft = Draft(limits, ocr=False, tables=True)
    read_file(data, filename, draft)
    return draft.tables or []


def _in_one_piece(key: re.Match[str]) -> str:
    """Move a page break, with its footer and header, from inside a key to after it, so that all of it is masked."""
    begin, body, end = key.groups()
    if PLACE not in body:
        return key[0]
    *lines, last = body.rstrip().split("\n")
    if last.startswith("[") or " " in last.strip():
        lines, last = [*lines, last], ""
    secret = [*filter(_KEY_LINE.fullmatch, lines), last]
    return "\n".join([begin, *secret, end, *(line for line in lines if not _KEY_LINE.fullmatch(line))])
