"""What Postgres knows of the index."""

from collections import Counter
from contextlib import AbstractContextManager
from dataclasses import dataclass

from psycopg.rows import class_row
from psycopg.types.json import Json

from ai_workspace.common.server.database import Connection, one
from workspace_search.catalogue import files, jobs
from workspace_search.catalogue.revising import LONG_TEXT_PASSAGES
from workspace_search.engine import layout
from workspace_search.locks import session_lock


@dataclass(frozen=True)
class Change:
    """A file as it should be in the index, beside what is there. Without a content, it should not be there."""

    key: int
    revision: int
    root_id: int
    path: str
    type: str
    modified: int
    content_id: int | None
    analyser: int | None
    passages: int
    text_revision: int | None
    published_stamp: str | None
    published_passages: int
    published_revision: int | None
    published_modified: int | None
    published_redated: bool | None

    @property
    def stamp(self) -> str:
        return f"{self.content_id}/{self.root_id}/{self.path}"

    @property
    def is_published(self) -> bool:
        published = (self.published_stamp, self.published_revision, self.published_modified)
        return (self.stamp, self.text_revision, self.modified) == published

    @property
    def is_partial(self) -> bool:
        """Whether it is enough to send the passages of later revisions than the published one."""
        return self.stamp == self.published_stamp and self.passages >= LONG_TEXT_PASSAGES

    @property
    def redated(self) -> bool:
        return self.is_partial and (self.published_redated or self.modified != self.published_modified)


def sole_publisher(connection: Connection) -> AbstractContextManager[bool]:
    """Whether this connection is now the only one that may write to the index."""
    return session_lock(connection, "search publisher", wait=False)


def marker(connection: Connection) -> str:
    return layout.marker(one(connection.execute("SELECT epoch FROM index_state"))["epoch"])


def published_passages(connection: Connection) -> int:
    return int(one(connection.execute("SELECT coalesce(sum(passages), 0) AS total FROM published"))["total"])


def redated_since(connection: Connection, modified: int | None) -> list[int]:
    """The files that a filter by date must name: an edit leaves the old date on the passages that it did not touch."""
    if modified is None:
        return []
    rows = connection.execute("SELECT file_key FROM published WHERE redated AND modified >= %s", [modified])
    return [row["file_key"] for row in rows]


def start_over(connection: Connection) -> None:
    """Disowns the index and queues every file for a new one. Every scan under way waits for that."""
    with connection.transaction():
        files.lock_catalogue(connection, many_rows=True)
        connection.execute("UPDATE index_state SET epoch = gen_random_uuid(), generation = generation + 1")
        connection.execute("UPDATE published SET stamp = NULL, passages = 0, length = 0")
        connection.execute(
            f"""INSERT INTO jobs (file_key, step, queued_at)
                SELECT key, 'publish', 'epoch' FROM (
                    SELECT key FROM files WHERE content_id IS NOT NULL UNION SELECT file_key FROM published
                ) AS every {jobs.ON_REQUEUE}"""
        )


def next_changes(connection: Connection, limit: int) -> list[Change]:
    query = """
        SELECT file_key AS key, jobs.revision, root_id, path, files.type, mtime_ns / 1000000000 AS modified, content_id,
            analyser, coalesce(contents.passages, 0) AS passages, contents.revision AS text_revision,
            stamp AS published_stamp, coalesce(published.passages, 0) AS published_passages,
            published.revision AS published_revision, modified AS published_modified, redated AS published_redated
        FROM (SELECT file_key, revision FROM jobs WHERE step = 'publish' ORDER BY not_before LIMIT %s) AS jobs
        LEFT JOIN files ON files.key = jobs.file_key
        LEFT JOIN contents ON contents.id = files.content_id
        LEFT JOIN published USING (file_key)"""
    return connection.cursor(row_factory=class_row(Change)).execute(query, [limit]).fetchall()


def announce(connection: Connection, changes: list[Change]) -> None:
    """Notes how many passages may reach the index, so that they can all be removed even after a crash."""
    connection.execute(
        """INSERT INTO published (file_key, passages) SELECT * FROM unnest(%s::bigint[], %s::int[])
           ON CONFLICT (file_key)
           DO UPDATE SET stamp = NULL, passages = greatest(published.passages, excluded.passages)""",
        [[change.key for change in changes], [change.passages for change in changes]],
    )


def confirm(connection: Connection, changes: list[Change]) -> None:
    """Records that the index has taken the changes, and counts their words in and the former ones out."""
    keys = [change.key for change in changes]
    words: Counter[str] = Counter()
    for row in connection.execute("DELETE FROM published WHERE file_key = ANY(%s) RETURNING spellings", [keys]):
        words.subtract(row["spellings"].split())
    added = connection.execute(
        """INSERT INTO published (file_key, stamp, passages, revision, modified, redated, length, spellings)
           SELECT key, stamp, change.passages, change.revision, modified, redated,
               length, spellings || ' ' || path_words
           FROM json_to_recordset(%s) AS change (
               key bigint, id bigint, stamp text, passages int, revision int, modified bigint, redated boolean,
               path_words text
           ) JOIN contents USING (id) RETURNING spellings""",
        [Json([_as_published(change) for change in changes if change.content_id])],
    )
    for row in added:
        words.update(row["spellings"].split())
    _count_words(connection, {word: words[word] for word in sorted(words) if words[word]})
    connection.execute("UPDATE index_state SET generation = generation + 1")


def _as_published(change: Change) -> dict[str, object]:
    """As it was sent. Its text may have been revised again since."""
    return {
        "key": change.key,
        "id": change.content_id,
        "stamp": change.stamp,
        "passages": change.passages,
        "revision": change.text_revision,
        "modified": change.modified,
        "redated": change.redated,
        "path_words": " ".join(layout.PathTerms.of(change.path).spellings),
    }


def finish(connection: Connection, changes: list[Change]) -> None:
    """A file that changed again meanwhile keeps its job, at the back of the queue."""
    connection.execute(
        """MERGE INTO jobs USING unnest(%s::bigint[], %s::int[]) AS done (key, revision)
           ON jobs.file_key = done.key AND jobs.step = 'publish'
           WHEN MATCHED AND jobs.revision = done.revision THEN DELETE
           WHEN MATCHED THEN UPDATE SET not_before = now()""",
        [[change.key for change in changes], [change.revision for change in changes]],
    )


def _count_words(connection: Connection, counts: dict[str, int]) -> None:
    connection.execute(
        """MERGE INTO spellings
           USING unnest(string_to_array(%s, ' '), string_to_array(%s, ' ')::int[]) AS change (word, files)
           ON spellings.word = change.word
           WHEN MATCHED AND spellings.files + change.files <= 0 THEN DELETE
           WHEN MATCHED THEN UPDATE SET files = spellings.files + change.files
           WHEN NOT MATCHED THEN INSERT VALUES (change.word, change.files)""",
        [" ".join(counts), " ".join(map(str, counts.values()))],
    )
