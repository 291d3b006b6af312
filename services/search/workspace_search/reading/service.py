"""Gives the stored text of an unchanged file, and extracts a changed one on the spot. It needs only Postgres."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from queue import Empty, LifoQueue
from typing import TypeVar

from ai_workspace.api.documents import (
    DocumentText,
    ExtractedText,
    ExtractionFailed,
    ReadDocument,
)
from ai_workspace.api.errors import HubError, InvalidRequest, Unavailable
from ai_workspace.common.server.database import Connection
from workspace_search.catalogue import contents, files, jobs, refresh
from workspace_search.catalogue.contents import Content
from workspace_search.catalogue.files import File
from workspace_search.catalogue.refresh import Outcome, Skipped
from workspace_search.context import Context
from workspace_search.extraction import Extraction, Extractor, ocr_available
from workspace_search.reading import replies
from workspace_search.reading.document import Document
from workspace_search.reading.failures import failure
from workspace_search.reading.presence import Presence, locate
from workspace_search.reading.source import known_hash
from workspace_search.roots import disk

_EXTRACTORS = 2
_IDLE_SECONDS = 20
# Enough for a page or two. A longer scan is left to the indexer.
_OCR_SECONDS = 20
_TURN_SECONDS = 30
_ATTEMPTS = 5

T = TypeVar("T")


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
        zone, find, other = self._context.settings.time_zone, request.find.strip(), request.compare_to.strip()
        if find and other:
            raise InvalidRequest("Give find or compare_to, not both.", field="compare_to")
        if not (find or other):
            return self._with_text(request.artifact_id, partial(replies.slice_of, request, zone))
        document = self.document(request.artifact_id)
        reply = replies.about(document.file, document.content, zone)
        if find:
            return replies.with_matches(reply, document, request)
        try:
            older = self.document(other)
        except HubError as error:
            error.field = "compare_to"
            raise
        return replies.with_differences(reply, document, older, request)

    def document(self, artifact_id: str) -> Document:
        return self._with_text(artifact_id, Document.load)

    def extract(self, data: bytes, extension: str) -> ExtractedText:
        """The text of a file that is in no root. Nothing of it is kept."""
        with self._extractor() as extractor:
            outcome = refresh.text_of(extractor, extension, data, ocr=False)
        if isinstance(outcome, Skipped) and outcome.reason == "needs_ocr":
            outcome = self._recognise(extension, data) or outcome
        if isinstance(outcome, Extraction):
            notices = [outcome.ocr and replies.OCR_NOTICE, outcome.ocr_pending and refresh.PAGES_NEED_OCR]
            return ExtractedText(text=outcome.text, notices=[notice for notice in notices if notice])
        if outcome.reason == "empty":
            return ExtractedText(text="", notices=[outcome.detail])
        raise failure(outcome.reason, outcome.detail)

    def _with_text(self, artifact_id: str, use: Callable[[Connection, File, Content | None], T]) -> T:
        """Brings the catalogue up to date with the file, and starts again if it changes meanwhile."""
        for _ in range(_ATTEMPTS):
            known, presence = locate(self._context, artifact_id)
            if (file := known if known_hash(known, presence) else self._refresh(known, presence)) is None:
                continue
            with self._context.pool.connection() as connection, connection.transaction():
                connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                if file.content_id is None:
                    if file.reason != "empty":
                        raise _failure(connection, file)
                    return use(connection, file, None)
                content = contents.by_ids(connection, [file.content_id]).get(file.content_id)
                if content and content.sha256 == file.sha256:
                    return use(connection, file, content)
        raise Unavailable("The file keeps changing. Try again in a moment.")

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
        if (
            snapshot.data
            and needs_ocr
            and isinstance(recognised := self._recognise(file.type, snapshot.data), Extraction)
        ):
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

    def _recognise(self, extension: str, data: bytes) -> Extraction | Skipped | None:
        if not ocr_available() or not self._recognising.acquire(blocking=False):
            return None
        try:
            return refresh.text_of(self._recogniser, extension, data, ocr=True)
        finally:
            self._recognising.release()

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


def _failure(connection: Connection, file: File) -> HubError:
    if file.reason == "needs_ocr" and jobs.is_queued(connection, file.key, "ocr"):
        error = ExtractionFailed("The file is a scan that OCR has not read yet. Try again in a few minutes.")
        error.retryable = True
        return error
    return failure(file.reason, file.detail or "The file gave no text.")
