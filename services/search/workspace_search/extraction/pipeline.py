"""One extraction from start to end: read, mask, cut. Runs in the child process."""

from ai_workspace.sensitive import mask_document

from .draft import Draft, clean, one_line
from .model import Extraction, ExtractionError, Limits
from .passages import cut
from .readers import read_file

_TITLE_CHARACTERS = 200


def extract(data: bytes, filename: str, limits: Limits, *, ocr: bool) -> Extraction:
    draft = Draft(limits, ocr=ocr)
    read_file(data, filename, draft)
    if not draft.has_text:
        if draft.ocr_pending:
            raise ExtractionError("needs_ocr", "The file holds only scans or pictures, which need OCR.")
        raise ExtractionError("empty", "The file holds no text.")
    # Masked whole, because a private key can run over a page break.
    masked, redactions = mask_document(draft.finish())
    text, passages = cut(masked)
    title, _ = mask_document(one_line(clean(draft.title)))
    return Extraction(text, title[:_TITLE_CHARACTERS], passages, draft.used_ocr, redactions, draft.ocr_pending)
