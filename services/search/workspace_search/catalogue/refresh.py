"""Brings a file's row up to date with its bytes. The indexer and a fresh read both do it this way."""

from dataclasses import dataclass, replace

from ai_workspace.api.documents import SkipReason
from ai_workspace.common.server.database import Connection
from workspace_search.catalogue import contents, files, jobs
from workspace_search.catalogue.contents import Content, ContentKey
from workspace_search.catalogue.files import File
from workspace_search.catalogue.revising import revise
from workspace_search.catalogue.terms import Analysis, analyse_passages
from workspace_search.extraction import Extraction, ExtractionError, Extractor
from workspace_search.roots.disk import Snapshot

PAGES_NEED_OCR = "Some of its pages are pictures, and their text is missing until OCR has read them."


@dataclass(frozen=True)
class Extracted:
    extraction: Extraction
    analysis: Analysis


@dataclass(frozen=True)
class Skipped:
    reason: SkipReason
    detail: str


# None stands for bytes whose text, or lack of it, is stored already.
Outcome = Extracted | Skipped | None


def too_large(max_bytes: int) -> Skipped:
    return Skipped("too_large", f"The file is over the limit of {max_bytes >> 20} MiB (AIW_MAX_FILE_MIB).")


def content_key(file: File, snapshot: Snapshot, recipe: str) -> ContentKey:
    return ContentKey(snapshot.sha256 or "", file.type, recipe)


def is_stored(connection: Connection, key: ContentKey, *, ocr: bool) -> bool:
    content = contents.find(connection, key)
    return not (ocr and content.ocr_pending) if content else contents.is_blank(connection, key)


def extract(extractor: Extractor, file: File, data: bytes, *, ocr: bool) -> Extracted | Skipped:
    outcome = text_of(extractor, file.type, data, ocr=ocr)
    return outcome if isinstance(outcome, Skipped) else analysed(outcome)


def text_of(extractor: Extractor, extension: str, data: bytes, *, ocr: bool) -> Extraction | Skipped:
    try:
        # Only the type is passed on, since the text is shared by identical files of any name.
        return extractor.extract(data, f"file.{extension}", ocr=ocr)
    except ExtractionError as error:
        return Skipped(error.reason, error.message)


def analysed(extraction: Extraction) -> Extracted:
    texts = (f"{each.header}\n{extraction.text[each.start : each.end]}" for each in extraction.passages)
    return Extracted(extraction, analyse_passages(texts))


def record(
    connection: Connection,
    file: File,
    snapshot: Snapshot,
    key: ContentKey,
    outcome: Outcome,
    *,
    ocr_next: bool,
    keep_id: bool = False,
) -> File | None:
    """Call it in a transaction. Returns the file as saved, or None if another writer came first.

    With `ocr_next`, a file that needs OCR is queued for it. Without `keep_id`, a new file that turns out
    to be a moved one takes that one's id.
    """
    if not files.hold(connection, file):
        return None
    if isinstance(outcome, Extracted):
        _store(connection, file, key, outcome)
    # A failed OCR does not take away the text of the other pages.
    content = contents.find(connection, key, hold=True)
    skipped = _why_no_text(connection, key, outcome, content)
    if content is None and skipped is None:
        return None
    if content and not skipped and content.ocr_pending:
        skipped = Skipped("needs_ocr", PAGES_NEED_OCR)
    if ocr_next and skipped and skipped.reason == "needs_ocr":
        content = _recognised_before(connection, file, snapshot) or content
    is_first_text = content and file.sha256 is None and not keep_id
    saved = replace(
        file,
        id=(is_first_text and files.reclaim_id(connection, key.sha256, file.filename)) or file.id,
        signature=snapshot.signature,
        verified=snapshot.settled,
        sha256=snapshot.sha256,
        content_id=content.id if content else None,
        reason=skipped.reason if skipped else None,
        detail=skipped.detail if skipped else None,
    )
    queued_at = jobs.finish_extraction(connection, file.key)
    files.save(connection, saved)
    if saved.content_id or file.content_id:
        jobs.enqueue(connection, "publish", [file.key], queued_at)
    if ocr_next and saved.reason == "needs_ocr":
        jobs.enqueue(connection, "ocr", [file.key], queued_at)
    if not snapshot.settled:
        jobs.enqueue(connection, "extract", [file.key])
    return replace(saved, revision=file.revision + 1)


def _store(connection: Connection, file: File, key: ContentKey, text: Extracted) -> None:
    # What OCR has read of a file is never given up for a text that still waits for it.
    if text.extraction.ocr_pending or not revise(connection, file, key, text.extraction, text.analysis):
        contents.store(connection, key, text.extraction, text.analysis)


def _why_no_text(connection: Connection, key: ContentKey, outcome: Outcome, content: Content | None) -> Skipped | None:
    """Bytes in which nothing was found are remembered, so that neither a copy nor a move takes them to OCR again."""
    skipped = outcome if isinstance(outcome, Skipped) else None
    if skipped and skipped.reason == "empty":
        contents.note_blank(connection, key)
    elif content is None and contents.is_blank(connection, key):
        return Skipped("empty", "The file holds no text.")
    return skipped


def _recognised_before(connection: Connection, file: File, snapshot: Snapshot) -> Content | None:
    """What OCR read of these bytes under an earlier recipe. It stays searchable until OCR has read them again."""
    if file.content_id is None or file.sha256 != snapshot.sha256:
        return None
    earlier = contents.by_ids(connection, [file.content_id]).get(file.content_id)
    return earlier if earlier and earlier.ocr else None


def give_up(connection: Connection, file: File, why: Skipped, *, keep_text: bool, retry_at_next_scan: bool) -> bool:
    """Ends the work on a file whose bytes could not be had. Call it in a transaction."""
    if not files.hold(connection, file):
        return False
    saved = replace(
        file,
        signature=file.signature._replace(ctime_ns=0) if retry_at_next_scan else file.signature,
        verified=False,
        content_id=file.content_id if keep_text else None,
        reason=why.reason,
        detail=why.detail,
    )
    queued_at = jobs.finish_extraction(connection, file.key)
    files.save(connection, saved)
    if saved.content_id != file.content_id:
        jobs.enqueue(connection, "publish", [file.key], queued_at)
    return True
