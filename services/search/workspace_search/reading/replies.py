"""The three replies to a read: a slice, the matches of `find`, and what changed from another file."""

from datetime import tzinfo

from ai_workspace.api.documents import DocumentText, Match, ReadDocument
from ai_workspace.common.server.database import Connection
from workspace_search.catalogue import contents, refresh
from workspace_search.catalogue.contents import Content
from workspace_search.catalogue.files import File
from workspace_search.reading.differences import differences
from workspace_search.reading.document import Document
from workspace_search.reading.matching import Span, places, wanted_by

OCR_NOTICE = "Text recognised from pictures can have a wrong digit. Say so when you quote an amount or a code."
# What a match takes in a reply besides its text.
_MATCH_CHARACTERS = 60


def about(file: File, content: Content | None, zone: tzinfo) -> DocumentText:
    """A reply with no text yet."""
    notices = [
        content and content.ocr and OCR_NOTICE,
        refresh.PAGES_NEED_OCR if content and content.ocr_pending else file.detail,
    ]
    return DocumentText(
        id=file.id,
        filename=file.filename,
        path=file.owner_path,
        topic=(content and content.title) or file.stem,
        modified_at=file.modified_at(zone),
        text="",
        offset=0,
        next_offset=None,
        total_characters=content.characters if content else 0,
        content_sha256=file.sha256 or "",
        ocr=bool(content and content.ocr),
        redactions=content.redactions if content else 0,
        notices=[notice for notice in notices if notice],
    )


def slice_of(
    request: ReadDocument, zone: tzinfo, connection: Connection, file: File, content: Content | None
) -> DocumentText:
    reply = about(file, content, zone)
    text = contents.text_range(connection, content.id, request.offset, request.limit) if content else ""
    if content and request.offset:
        reply.header = contents.header_at(connection, content.id, request.offset)
    return _with_text(reply, text, request.offset)


def with_differences(reply: DocumentText, new: Document, old: Document, request: ReadDocument) -> DocumentText:
    changes = differences(old, new)
    reply.total_characters = len(changes)
    reply.notices.append(
        f"Lines with - are in {old.file.filename}, and lines with + in {new.file.filename}."
        if changes
        else "The two files have the same text."
    )
    if any(each.content and each.content.redactions for each in (old, new)):
        reply.notices.append("A change inside a masked value does not show.")
    if old.content and (old.content.ocr or old.content.ocr_pending):
        reply.notices.append(f"{old.file.filename} has scanned pages, so a difference may be one of OCR.")
    return _with_text(reply, changes[request.offset : request.offset + request.limit], request.offset)


def with_matches(reply: DocumentText, document: Document, request: ReadDocument) -> DocumentText:
    found = _places_or_nearest(document, request.find, reply.notices)
    # An offset only turns the pages of a long list, so one that is left over from a hit hides nothing.
    fits = sum(end - start + _MATCH_CHARACTERS for start, end in found) <= request.limit
    listed = found if fits else [span for span in found if span[0] >= request.offset]
    reply.matches, reply.total_matches, reply.offset = [], len(found), 0 if fits else request.offset
    room, last_header = request.limit, ""
    for start, end in listed:
        header = document.header_at(start)
        match = Match(offset=start, location=document.location_at(start), text=document.text[start:end].strip())
        if header != last_header:
            match.header = last_header = header
        room -= len(match.text) + _MATCH_CHARACTERS + (0 if fits else len(match.header))
        if room < 0 and reply.matches:
            reply.next_offset = start
            break
        reply.matches.append(match)
    if earlier := len(found) - len(listed):
        reply.notices.append(f"{earlier} matches come before this offset.")
    return reply


def _places_or_nearest(document: Document, query: str, notices: list[str]) -> list[Span]:
    wanted = wanted_by(query)
    found = list(places(document.text, wanted, document.tables))
    if found or len(wanted) == 1:
        return found
    alone = [(each.text, spans) for each in wanted if (spans := list(places(document.text, [each], document.tables)))]
    if not alone:
        return []
    word, spans = min(alone, key=lambda each: len(each[1]))
    counts = ", ".join(f"{text} {len(spans)}" for text, spans in alone)
    notices.append(f"No place has all the words, so these are the places of {word}. Places of each word: {counts}.")
    return spans


def _with_text(reply: DocumentText, text: str, offset: int) -> DocumentText:
    reply.text, reply.offset = text, offset
    if offset + len(text) < reply.total_characters:
        reply.next_offset = offset + len(text)
    if offset > reply.total_characters:
        reply.notices.append("The offset is past the end. The file may have changed; read from 0.")
    return reply
