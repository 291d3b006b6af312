"""Keeps chosen pages of a PDF. They are copied to a new document, so nothing of the other pages stays behind."""

import io
from typing import Any

from pypdf import PdfReader, PdfWriter

from ai_workspace.api.documents import Encrypted
from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.office import EditDocument, WouldLose

_NOT_COPIED = {
    "/StructTreeRoot": "its accessibility tags",
    "/PageLabels": "its page labels",
    "/EmbeddedFiles": "its attachments",
    "/JavaScript": "its scripts",
    "/XFA": "its XFA form",
    "/SigFlags": "its digital signature",
}
_COPIED = ("/Lang", "/Metadata", "/OCProperties", "/OutputIntents", "/PageLayout", "/PageMode", "/ViewerPreferences")


def select_pages(request: EditDocument, data: bytes) -> bytes:
    reader = PdfReader(io.BytesIO(data))
    if reader.is_encrypted:
        raise Encrypted("The PDF is encrypted, and a copy would lose its protection. Save one without a password.")
    if max(request.pages) > len(reader.pages):
        raise InvalidRequest(f"The PDF has {len(reader.pages)} pages.", field="pages")
    catalogue: Any = reader.root_object
    present = {
        name
        for part in (catalogue, *(catalogue[each] for each in ("/Names", "/AcroForm") if each in catalogue))
        for name in part
        if part[name] != 0
    }
    if (lost := [words for name, words in _NOT_COPIED.items() if name in present]) and not request.destination:
        raise WouldLose(f"The PDF would lose {' and '.join(lost)}. Give a destination, which keeps the original.")
    writer = PdfWriter()
    writer.pdf_header = reader.pdf_header
    writer.append(reader, pages=[page - 1 for page in request.pages])
    writer.metadata = reader.metadata
    for name in (each for each in catalogue if each in _COPIED):
        writer.root_object[name] = catalogue.raw_get(name).clone(writer)
    writer.write(saved := io.BytesIO())
    return saved.getvalue()
