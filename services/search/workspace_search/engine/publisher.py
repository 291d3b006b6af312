"""Makes Meilisearch agree with Postgres."""

import json
import logging
import time
from collections.abc import Iterator
from itertools import chain

from psycopg.rows import tuple_row

from ai_workspace.common.server.database import Connection, Pool
from ai_workspace.common.text import ANALYSER_VERSION
from workspace_search.catalogue import contents, files, jobs
from workspace_search.engine import layout, store
from workspace_search.engine.client import Engine
from workspace_search.engine.store import Change

_BATCH_FILES = 2000
_BATCH_PASSAGES = 15_000
_REQUEST_CHARACTERS = 6_000_000
_DELETIONS_PER_REQUEST = 100_000
# A write costs Meilisearch much the same whatever its size, so a backlog is published in few, large ones.
_PAUSE_SECONDS = 5
_PAUSE_PER_SECOND_SPENT = 8
_LONGEST_PAUSE_SECONDS = 120
_PURGE_AGAIN_SECONDS = 2

log = logging.getLogger(__name__)


def check_index(connection: Connection, engine: Engine) -> None:
    """Queues a rebuild if the index is lost, short of documents, or made by another release or another database."""
    with store.sole_publisher(connection) as alone:
        if not alone or not (expected := store.published_passages(connection)):
            return
        settled = not jobs.any_left(connection, "publish")
        if not _is_ours(connection, engine) or (settled and engine.count() != expected + 1):
            log.warning("Meilisearch does not hold what Postgres does. Rebuilding the index from the stored text")
            store.start_over(connection)


class Publisher:
    def __init__(self, pool: Pool, engine: Engine) -> None:
        self._pool = pool
        self._engine = engine
        self._resume_at = 0.0

    def publish(self) -> bool:
        """Publishes one batch, if it is time to. Returns whether it did."""
        with self._pool.connection() as connection, store.sole_publisher(connection) as alone:
            if not alone or not jobs.is_due(connection, "publish"):
                return False
            if time.monotonic() < self._resume_at and _batch_is_filling(connection):
                return False
            started = time.monotonic()
            if not _is_ours(connection, self._engine):
                self._start_over(connection)
            self._publish(connection, _batch(store.next_changes(connection, _BATCH_FILES)))
            pause = max(_PAUSE_SECONDS, _PAUSE_PER_SECOND_SPENT * (time.monotonic() - started))
            self._resume_at = time.monotonic() + min(pause, _LONGEST_PAUSE_SECONDS)
            return True

    def _start_over(self, connection: Connection) -> None:
        if store.published_passages(connection):
            store.start_over(connection)
        self._engine.recreate()
        marker = json.dumps({"id": layout.MARKER_ID, "marker": store.marker(connection)})
        self._engine.wait([self._engine.add([marker])])

    def _publish(self, connection: Connection, batch: list[Change]) -> None:
        changes = [change for change in batch if not change.is_published and change.key != jobs.NO_FILE]
        for content_id in {change.content_id for change in changes if change.analyser != ANALYSER_VERSION}:
            if content_id:
                contents.analyse_again(connection, content_id)
        store.announce(connection, changes)
        surplus = [
            layout.document_id(change.key, number)
            for change in changes
            for number in range(change.passages, change.published_passages)
        ]
        tasks = [
            self._engine.delete(surplus[start : start + _DELETIONS_PER_REQUEST])
            for start in range(0, len(surplus), _DELETIONS_PER_REQUEST)
        ]
        documents = chain.from_iterable(_documents(connection, change) for change in changes if change.content_id)
        tasks += map(self._engine.add, _requests(documents))
        self._engine.wait(tasks)
        with connection.transaction():
            store.confirm(connection, changes)
            files.lock_catalogue(connection, many_rows=True)
            store.finish(connection, batch)
            # A file that waits to be hashed may turn out to be a moved one, whose text is still good.
            if jobs.is_due(connection, "extract") or jobs.any_unhashed(connection):
                jobs.run_again(connection, "publish", _PURGE_AGAIN_SECONDS)
            else:
                contents.purge_unused(connection)


def _batch_is_filling(connection: Connection) -> bool:
    return jobs.is_due(connection, "extract") and jobs.count(connection, "publish") < _BATCH_FILES


def _is_ours(connection: Connection, engine: Engine) -> bool:
    return (engine.document(layout.MARKER_ID) or {}).get("marker") == store.marker(connection)


def _batch(changes: list[Change]) -> list[Change]:
    passages = 0
    for count, change in enumerate(changes, 1):
        passages += change.passages
        if passages >= _BATCH_PASSAGES:
            return changes[:count]
    return changes


def _documents(connection: Connection, change: Change) -> Iterator[str]:
    writer = layout.FileDocuments(change.key, change.root_id, change.path, change.type, change.modified)
    cursor = connection.cursor(row_factory=tuple_row, binary=True)
    query = "SELECT number, length, terms FROM passages WHERE content_id = %s AND number < %s AND revision > %s"
    sent = change.published_revision if change.is_partial else -1
    for row in cursor.execute(query, [change.content_id, change.passages, sent]):
        yield writer.document(*row)


def _requests(documents: Iterator[str]) -> Iterator[list[str]]:
    request, size = [], 0
    for document in documents:
        request.append(document)
        size += len(document)
        if size >= _REQUEST_CHARACTERS:
            yield request
            request, size = [], 0
    if request:
        yield request
