"""Turns the stored text of a long file into that of its edit, writing only the passages that differ."""

from contextlib import suppress

from psycopg.errors import UniqueViolation
from psycopg.rows import args_row

from ai_workspace.common.server.database import Connection, one
from workspace_search.catalogue import contents
from workspace_search.catalogue.contents import DESCRIPTION, ContentKey, PassageRow
from workspace_search.catalogue.files import File
from workspace_search.catalogue.terms import Analysis
from workspace_search.extraction import Extraction, TableSpan

# A shorter text costs little to store and publish whole.
LONG_TEXT_PASSAGES = 20


def revise(connection: Connection, file: File, key: ContentKey, extraction: Extraction, analysis: Analysis) -> bool:
    """Call it in a transaction that holds the file. Returns False if the text is to be stored apart instead."""
    content_id = file.content_id
    if len(extraction.passages) < LONG_TEXT_PASSAGES or not content_id or not _take(connection, content_id, file.key):
        return False
    query = f"SELECT {', '.join(PassageRow._fields)} FROM passages WHERE content_id = %s ORDER BY number"
    old = connection.cursor(row_factory=args_row(PassageRow), binary=True).execute(query, [content_id]).fetchall()
    new = list(contents.passage_rows(extraction, analysis))
    kept = {row.number for row, was in zip(new, old, strict=False) if _wording(row) == _wording(was)}
    # This is another text under the same name. The former may have moved, as a log does when it is rotated.
    if 2 * len(kept) < len(old):
        return False
    # Another file may have brought the same bytes just now.
    with suppress(UniqueViolation), connection.transaction():
        revision = _describe(connection, content_id, key, extraction, analysis)
        gone = [row.number for row in old if row.number not in kept]
        connection.execute("DELETE FROM passages WHERE content_id = %s AND number = ANY(%s)", [content_id, gone])
        contents.add_passages(connection, content_id, (row for row in new if row.number not in kept), revision=revision)
        _shift(connection, content_id, [new[number] for number in kept if new[number] != old[number]])
        _revise_tables(connection, content_id, set(extraction.tables))
        connection.execute(
            """INSERT INTO passage_changes (digest, rank)
               SELECT digest, passage_rank(%s, number) FROM passages WHERE content_id = %s AND revision = %s""",
            [file.signature.mtime_ns, content_id, revision],
        )
        return True
    return False


def _take(connection: Connection, content_id: int, file_key: int) -> bool:
    """Locks the text if it is this file's alone. Two statements, so that the second sees all who came before."""
    lock = "SELECT FROM contents WHERE id = %s FOR UPDATE SKIP LOCKED"
    others = "SELECT FROM files WHERE content_id = %s AND key <> %s LIMIT 1"
    is_locked = connection.execute(lock, [content_id]).rowcount
    return bool(is_locked and not connection.execute(others, [content_id, file_key]).rowcount)


def _wording(row: PassageRow) -> tuple[object, ...]:
    return row.text, row.header, row.terms


def _describe(
    connection: Connection, content_id: int, key: ContentKey, extraction: Extraction, analysis: Analysis
) -> int:
    """Returns the new revision."""
    cursor = connection.execute(
        f"""UPDATE contents SET revision = revision + 1,
                ({DESCRIPTION}, spellings) = (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
            WHERE id = %s RETURNING revision""",
        [*contents.description(key, extraction, analysis), analysis.spellings, content_id],
    )
    return int(one(cursor)["revision"])


def _shift(connection: Connection, content_id: int, rows: list[PassageRow]) -> None:
    connection.cursor().executemany(
        "UPDATE passages SET start = %s, location = %s WHERE content_id = %s AND number = %s",
        [(row.start, row.location, content_id, row.number) for row in rows],
    )


def _revise_tables(connection: Connection, content_id: int, new: set[TableSpan]) -> None:
    query = "SELECT start, stop, header FROM table_spans WHERE content_id = %s"
    old = set(connection.cursor(row_factory=args_row(TableSpan)).execute(query, [content_id]))
    gone = [span.start for span in old - new]
    connection.execute("DELETE FROM table_spans WHERE content_id = %s AND start = ANY(%s)", [content_id, gone])
    contents.add_tables(connection, content_id, new - old)
