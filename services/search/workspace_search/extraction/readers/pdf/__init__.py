"""PDF, by where its letters stand. Pictures, and text in fonts that cannot be read, go to OCR."""

from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ...draft import Draft
from ...layout import Block
from ...model import ExtractionError, damaged, password_protected
from .annotations import annotations_of
from .attachments import attachments_of, is_protected_content, write_attachment
from .native import string
from .page import write_page
from .xfa import write_form


def read(data: bytes, draft: Draft) -> None:
    with closing(_open(data)) as document:
        attachments = attachments_of(document)
        if any(map(is_protected_content, attachments)):
            raise ExtractionError("encrypted", "The file is protected by rights management. Save an unprotected copy.")
        document.init_forms()
        draft.title = string(raw.FPDF_GetMetaText, document, b"Title\0")
        unreadable, field_values, blocks = 0, set[str](), list[Block]()
        for index in range(len(document)):
            draft.place(f"page {index + 1}")
            try:
                with closing(document[index]) as page:
                    annotations = annotations_of(page)
                    attachments += annotations.files
                    field_values |= {entry.text for entry in annotations.entries}
                    blocks = write_page(page, annotations, blocks, draft)
            except pdfium.PdfiumError:
                unreadable += 1
                draft.unread("the page is damaged")
        write_form(document, field_values, draft)
        for attachment in attachments:
            write_attachment(attachment, draft)
    cut_short = b"%%EOF" not in data.rstrip(b"\0")[-8192:]  # pdfium opens what is left without complaint.
    if (unreadable or cut_short) and not (draft.has_text or draft.ocr_pending or draft.tables):
        raise damaged("its pages cannot be read")
    if cut_short:
        draft.remark("parts of this file may be missing: it is cut short")


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise password_protected() from None
        raise damaged("it cannot be opened as a PDF") from None
