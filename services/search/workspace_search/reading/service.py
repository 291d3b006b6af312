"""Gives the stored text of an unchanged file, and extracts a changed one on the spot. It needs only Postgres."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from queue import Empty, LifoQueue

from ai_workspace.api.documents import (
    DocumentText,
    Encrypted,
    ExtractedText,
    ExtractionFailed,
    ReadDocument,
    SourceUnavailable,
)
from ai_workspace.common.errors import HubError, NotAllowed, NotFound, TooLarge, Unavailable
from ai_workspace.common.server.database import Connection
from workspace_search.catalogue import contents, files, jobs, refresh
from workspace_search.catalogue.files import File
from workspace_search.catalogue.refresh import Outcome, Skipped
from workspace_search.context import Context
from workspace_search.extraction import Extraction, Extractor, ocr_available
from workspace_search.reading.presence import GONE, WITHDRAWN, Presence
from workspace_search.roots import disk

_EXTRACTORS = 2
_IDLE_SECONDS = 20
# Enough for a page or two. A longer scan is left to the indexer.
_OCR_SECONDS = 20
_TURN_SECONDS = 30
_ATTEMPTS = 5
_FAILURES: dict[str | None, type[HubError]] = {"encrypted": Encrypted, "too_large": TooLarge}
_OCR_NOTICE = "Text recognised from pictures can have a wrong digit. Say so when you quote an amount or a code."


class Reader:
    def __init__(self, context: Context, on_change: Callable[[], None]) -> None:
        self._context = context
        self._on_change = on_change
        limits = context.settings.limits
        self._extractors: LifoQueue[Extractor] = LifoQueue()
        for _ in range(_EXTRACTORS):
            self._extractors.put(Extractor(limits, idle_seconds=_IDLE_SECONDS))
        self._recogniser = Extractor(replace(limits, ocr_seconds=_OCR_SECONDS), idle_seconds=_IDLE_SECONDS)
        self._recognising = threading.Lock()

    def read(self, request: ReadDocument) -> DocumentText:
        try:
            for _ in range(_ATTEMPTS):
                if page := self._attempt(request):
                    return page
            raise Unavailable("The file keeps changing. Try again in a moment.")
        except HubError as error:
            error.details["status"] = error.code
            raise

    def extract(self, data: bytes, extension: str) -> ExtractedText:
        """The text of a file that is in no root. Nothing of it is kept."""
        with self._extractor() as extractor:
            outcome = refresh.text_of(extractor, extension, data, ocr=False)
        if isinstance(outcome, Skipped) and outcome.reason == "needs_ocr":
            outcome = self._recognise(extension, data) or outcome
        if isinstance(outcome, Extraction):
            notices = [outcome.ocr and _OCR_NOTICE, outcome.ocr_pending and refresh.PAGES_NEED_OCR]
            return ExtractedText(text=outcome.text, notices=[notice for notice in notices if notice])
        if outcome.reason == "empty":
            return ExtractedText(text="", notices=[outcome.detail])
        raise _FAILURES.get(outcome.reason, ExtractionFailed)(outcome.detail)

    def _attempt(self, request: ReadDocument) -> DocumentText | None:
        """None if the catalogue changed under it."""
        with self._context.pool.connection() as connection:
            file = _lookup(connection, request.artifact_id)
            presence = Presence(self._context, self._context.allowed_roots(connection))
        with presence.reaching(file) as root:
            unchanged = file.verified and disk.signature_of(root, file.raw_path) == file.signature
        current = file if unchanged else self._refresh(file, presence)
        if current is None:
            return None
        with self._context.pool.connection() as connection, connection.transaction():
            connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            return self._page(connection, current, request)

    def _refresh(self, file: File, presence: Presence) -> File | None:
        settings = self._context.settings
        # Taken before the bytes are, so that it also bounds how many files are in memory.
        with self._extractor() as extractor:
            with presence.reaching(file) as root:
                snapshot = disk.snapshot(root, file.raw_path, settings.max_file_bytes)
            key = refresh.content_key(file, snapshot, settings.recipe)
            with self._context.pool.connection() as connection:
                stored = refresh.is_stored(connection, key, ocr=False)
            outcome: Outcome = None
            if snapshot.data is None:
                outcome = refresh.too_large(settings.max_file_bytes)
            elif not stored:
                outcome = refresh.extract(extractor, file, snapshot.data, ocr=False)
        needs_ocr = isinstance(outcome, Skipped) and outcome.reason == "needs_ocr"
        if snapshot.data and needs_ocr and (recognised := self._recognise(file.type, snapshot.data)):
            outcome = refresh.analysed(recognised)
        with self._context.pool.connection() as connection, connection.transaction():
            # The watcher has usually seen the same edit by now, which is no reason to extract it again.
            latest = files.by_key(connection, file.key)
            if latest is None or latest.raw_path != file.raw_path or latest.reason == "excluded":
                return None
            if latest.signature not in (file.signature, snapshot.signature):
                # It has seen a further edit, which must stay queued.
                snapshot = replace(snapshot, settled=False)
            saved = refresh.record(connection, latest, snapshot, key, outcome, ocr_next=ocr_available(), keep_id=True)
        self._on_change()
        return saved

    def _recognise(self, extension: str, data: bytes) -> Extraction | None:
        if not ocr_available() or not self._recognising.acquire(blocking=False):
            return None
        try:
            outcome = refresh.text_of(self._recogniser, extension, data, ocr=True)
        finally:
            self._recognising.release()
        return outcome if isinstance(outcome, Extraction) else None

    @contextmanager
    def _extractor(self) -> Iterator[Extractor]:
        try:
            extractor = self._extractors.get(timeout=_TURN_SECONDS)
        except Empty:
            raise Unavailable("Other edited files are being read. Try again in a moment.") from None
        try:
            yield extractor
        finally:
            self._extractors.put(extractor)

    def _page(self, connection: Connection, file: File, request: ReadDocument) -> DocumentText | None:
        content, text = None, ""
        if file.content_id:
            if not (content := contents.by_ids(connection, [file.content_id]).get(file.content_id)):
                return None
            text = contents.text_range(connection, content.id, request.offset, request.limit)
        elif file.reason != "empty":
            raise _failure(connection, file)
        total, end = content.characters if content else 0, request.offset + len(text)
        notices = [
            content and content.ocr and _OCR_NOTICE,
            refresh.PAGES_NEED_OCR if content and content.ocr_pending else file.detail,
            request.offset > total and "The offset is past the end. The file may have changed; read from 0.",
        ]
        return DocumentText(
            id=file.id,
            filename=file.filename,
            path=file.owner_path,
            topic=(content and content.title) or file.stem,
            modified_at=file.modified_at(self._context.settings.time_zone),
            text=text,
            offset=request.offset,
            next_offset=end if end < total else None,
            total_characters=total,
            content_sha256=file.sha256 or "",
            ocr=bool(content and content.ocr),
            redactions=content.redactions if content else 0,
            notices=[notice for notice in notices if notice],
        )


def _lookup(connection: Connection, artifact_id: str) -> File:
    if file := files.by_ids(connection, [artifact_id]).get(artifact_id):
        return file
    if former := files.departed(connection, [artifact_id]).get(artifact_id):
        raise SourceUnavailable(GONE) if former["root_id"] else NotAllowed(WITHDRAWN)
    raise NotFound("No document has this id. Use an id from search_local; paths are not accepted.", field="artifact_id")


def _failure(connection: Connection, file: File) -> HubError:
    if file.reason == "needs_ocr" and jobs.is_queued(connection, file.key, "ocr"):
        error = ExtractionFailed("The file is a scan that OCR has not read yet. Try again in a few minutes.")
        error.retryable = True
        return error
    return _FAILURES.get(file.reason, ExtractionFailed)(file.detail or "The file gave no text.")
