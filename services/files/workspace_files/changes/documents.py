"""Edits a document without telling or losing what a read of it masks."""

import re

from ai_workspace.api.errors import HubError, InvalidRequest
from ai_workspace.api.office import EditDocument, WouldLose
from ai_workspace.sensitive import MASK
from workspace_files.office import isolation
from workspace_files.text.documents import Documents
from workspace_files.text.masking import UNCOVERS, refuse_masks

_WORD = re.compile(r"\w{4,}")


def edited_document(documents: Documents, request: EditDocument, data: bytes) -> bytes:
    given = [request.content, *(edit.new_text for edit in request.edits), *(cell.text for cell in request.cells)]
    refuse_masks("\n".join(filter(None, given)), field="operation")
    before = _text_of(documents, request.path, data)
    if not (masks := len(MASK.findall(before))):
        return isolation.edit(request, data)
    # Or whether oldText is found would spell out a secret.
    unmasked = [" ".join(part.split()) for part in MASK.split(before)]
    for number, edit in enumerate(request.edits, 1):
        if not any(" ".join(edit.old_text.split()) in part for part in unmasked):
            raise InvalidRequest(f"Edit {number}: oldText is not in the document, outside its masks.", field="edits")
    edited = isolation.edit(request, data)
    after = _text_of(documents, request.path, edited)
    known = f"{before} {request.model_dump_json()}"
    if len(MASK.findall(after)) < masks and set(_WORD.findall(after)) - set(_WORD.findall(known)):
        raise WouldLose(UNCOVERS, field="operation")
    return edited


def _text_of(documents: Documents, path: str, data: bytes) -> str:
    try:
        return documents.text_of(path, data).text if data else ""
    except HubError as error:
        if error.retryable:
            raise
        # No read shows anything of it either.
        return ""
