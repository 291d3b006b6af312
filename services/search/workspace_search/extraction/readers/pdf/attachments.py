"""The files inside a PDF. A portfolio is a cover page with attachments."""

import ctypes
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ...draft import Draft
from .. import read_attachment
from .native import string


def attachments_of(document: Any) -> list[Any]:
    found = (raw.FPDFDoc_GetAttachment(document, index) for index in range(document.count_attachments()))
    return [pdfium.PdfAttachment(attachment, document) for attachment in found if attachment]


def is_protected_content(attachment: Any) -> bool:
    """Rights management wraps the real document in one whose page only says so."""
    relationship = string(raw.FPDFAttachment_GetAFRelationship, attachment)
    return relationship == "EncryptedPayload" or _name(attachment).startswith("MicrosoftIRMServices Protected")


def write_attachment(attachment: Any, draft: Draft) -> None:
    size = ctypes.c_ulong()
    if not raw.FPDFAttachment_GetFile(attachment, None, 0, size):
        draft.unread(f"the attachment {_name(attachment)} is not in the file")
        return
    draft.unpack(size.value)
    read_attachment(bytes(attachment.get_data()) if size.value else b"", _name(attachment), draft)


def _name(attachment: Any) -> str:
    return string(raw.FPDFAttachment_GetName, attachment) or "unnamed"
