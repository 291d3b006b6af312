"""One part of a document, as the reader shows it."""

from bisect import bisect_right

from ai_workspace.api.causes import code_of
from ai_workspace.api.documents import Encrypted, ExtractionFailed
from ai_workspace.api.errors import TooLarge
from ai_workspace.api.library import OpenDocument, OpenedDocument, Step
from workspace_search.catalogue.files import File
from workspace_search.context import Context
from workspace_search.library.blocks import blocks_of
from workspace_search.library.cards import card_of, version_of
from workspace_search.library.outline import part_starts, sections_of
from workspace_search.reading.document import Document
from workspace_search.reading.matching import places, wanted_by
from workspace_search.reading.presence import locate
from workspace_search.reading.service import Reader
from workspace_search.versions.service import versions_of

_MOST_CONTENTS = 60


def open_document(context: Context, reader: Reader, request: OpenDocument) -> OpenedDocument:
    try:
        document = reader.document(request.artifact_id)
    except (Encrypted, ExtractionFailed, TooLarge) as error:
        # It can still be downloaded.
        reply = _about(context, request.artifact_id)
        reply.detail, reply.cause = error.message, code_of(error.message)
        return reply
    reply = _about(context, request.artifact_id, document.file)
    reply.content_sha256 = document.file.sha256 or ""
    if content := document.content:
        reply.ocr, reply.ocr_pending, reply.redactions = content.ocr, content.ocr_pending, content.redactions
    _fill(reply, document, request)
    return reply


def _about(context: Context, artifact_id: str, as_read: File | None = None) -> OpenedDocument:
    file, presence = locate(context, artifact_id)
    file = as_read or file
    with context.pool.connection() as connection:
        versions = versions_of(connection, context.exclusions, file)
    return OpenedDocument(
        file=card_of(context, file, presence),
        path=file.owner_path,
        versions=[version_of(context, each) for each in versions],
    )


def _fill(reply: OpenedDocument, document: Document, request: OpenDocument) -> None:
    sections = sections_of(document)
    named = [each for each in sections if each.location and not each.page and ", " not in each.location]
    reply.contents = [each.model_copy() for each in named[:_MOST_CONTENTS]] if len(named) > 1 else []
    reply.pages = max(section.page or 0 for section in sections)
    reply.hit = request.at if request.offset is None else request.offset
    if request.page:
        reply.hit = next((each for each in sections if (each.page or 0) >= request.page), sections[-1]).offset
    if request.find.strip():
        _go_to_match(reply, document, request)
    starts = part_starts(document, sections)
    index = bisect_right(starts, reply.hit or 0) - 1
    reply.part = _step(starts, index)
    start, end = starts[index], reply.part.next or len(document.text)
    ends = [*(section.offset for section in sections[1:]), len(document.text)]
    for section, section_end in zip(sections, ends, strict=True):
        if section.offset == start or (section.offset < end and section_end > start):
            section.blocks = blocks_of(document, section, max(start, section.offset), min(end, section_end))
            reply.sections.append(section)


def _go_to_match(reply: OpenedDocument, document: Document, request: OpenDocument) -> None:
    found = list(places(document.text, wanted_by(request.find), document.tables))
    starts, hit = [start for start, _ in found], reply.hit or 0
    index = next((index for index, (_, end) in enumerate(found) if end > hit), len(found))
    # A search may point at a passage for its meaning, which a match further on must not replace.
    passage_end = next((start for start, _ in document.places if start > hit), len(document.text))
    is_sought = request.page is None and request.offset is None
    if is_sought and index < len(found) and (request.at is None or starts[index] < passage_end):
        reply.hit, reply.match = starts[index], _step(starts, index)
    else:
        previous, following = starts[index - 1] if index else None, starts[index] if index < len(starts) else None
        reply.match = Step(number=0, total=len(starts), previous=previous, next=following)


def _step(starts: list[int], index: int) -> Step:
    return Step(
        number=index + 1,
        total=len(starts),
        previous=starts[index - 1] if index else None,
        next=starts[index + 1] if index + 1 < len(starts) else None,
    )
