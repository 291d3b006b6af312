"""Decides, from the text that a read gives, what a page may show."""

import base64
import re

from ai_workspace.api.errors import InvalidRequest, NotAllowed, Unavailable
from ai_workspace.api.pages import PageImage, ViewPage
from ai_workspace.common.formats import claimed_format
from workspace_search.context import Context
from workspace_search.reading.document import Document
from workspace_search.reading.helper import Helper
from workspace_search.reading.presence import locate
from workspace_search.reading.service import Reader
from workspace_search.reading.source import fresh_bytes

# Models scale a larger image down themselves.
LONGEST_SIDE = 1600
_MASK = "[masked "
# A key that runs over the end of a page is masked on the page where it starts.
_FOOT_CHARACTERS = 400
_WAITS_FOR_OCR = re.compile(r"\[[^\]\n]*not read[^\]\n]*\]")
_BY_OCR = re.compile(r"\[[^\]\n]*by OCR")
_MASKED_SCAN = "This page has a credential or an identity number that cannot be covered. Use read_local_artifact."


class Pages:
    def __init__(self, context: Context, reader: Reader) -> None:
        self._context, self._reader = context, reader
        self._renderer = Helper(context.settings.limits)

    def view(self, request: ViewPage, side: int = LONGEST_SIDE) -> PageImage:
        file, presence = locate(self._context, request.artifact_id)
        with presence.reaching(file):
            if claimed_format(file.filename) not in ("pdf", "image"):
                advice = "Only PDFs and pictures can be seen. Read this file with read_local_artifact."
                raise InvalidRequest(advice, field="artifact_id")
        document = self._reader.document(request.artifact_id)
        text, masks, may_continue = _masking(document, request.page)
        with self._renderer.turn() as call:
            data, sha256 = fresh_bytes(self._context, document.file, presence)
            if sha256 != document.file.sha256:
                raise Unavailable("The file keeps changing. Try again in a moment.")
            allowed = text if masks or may_continue else None
            shown, image = call(
                f"{__package__}.rendering:render", data, file.filename, page=request.page, allowed=allowed, side=side
            )
        if request.page > shown["pages"]:
            raise InvalidRequest(f"Give a page from 1 to {shown['pages']}.", field="page")
        if not image or (masks and not shown["covered"]):
            raise NotAllowed(_MASKED_SCAN)
        return PageImage(
            id=file.id,
            filename=file.filename,
            content_sha256=sha256,
            page=request.page,
            pages=shown["pages"],
            width=shown["width"],
            height=shown["height"],
            data=base64.b64encode(image).decode(),
            notices=["Black boxes cover what a read masks."] if shown["covered"] else [],
        )


def _masking(document: Document, page: int) -> tuple[str, bool, bool]:
    """The page's text, whether it has a mask, and whether a masked value may reach onto it. Or a refusal."""
    content = document.content
    if content is None:
        return "", False, False
    start, end = _extent(document, page)
    text = document.text[start:end]
    if content.ocr_pending and (_WAITS_FOR_OCR.search(text) or not _WAITS_FOR_OCR.search(document.text)):
        raise Unavailable("OCR has not read this page yet, so it is not known what to mask. Try again later.")
    masks = content.redactions > 0 and _MASK in text
    may_continue = content.redactions > 0 and f"{_MASK}credential" in document.text[:start][-_FOOT_CHARACTERS:]
    if (masks or may_continue) and _BY_OCR.search(text):
        raise NotAllowed(_MASKED_SCAN)
    return text, masks, may_continue


def _extent(document: Document, page: int) -> tuple[int, int]:
    """All of a file that names no such page."""
    ends = [*(start for start, _ in document.places[1:]), len(document.text)]
    spans = [
        (start, end)
        for (start, location), end in zip(document.places, ends, strict=True)
        if location.partition(",")[0] == f"page {page}"
    ]
    return (spans[0][0], spans[-1][1]) if spans else (0, len(document.text))
