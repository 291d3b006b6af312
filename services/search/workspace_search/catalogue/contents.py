"""Extracted text, kept by the hash of the bytes it came from."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from psycopg.rows import class_row

from ai_workspace.common.server.database import Connection
from ai_workspace.common.text import ANALYSER_VERSION
from workspace_search.catalogue.terms import Analysis, analyse_passages
from workspace_search.extraction import Extraction, TableSpan

DESCRIPTION = "sha256, type, recipe, ocr_pending, ocr, title, redactions, characters, passages, analyser, length"
_COLUMNS = "id, sha256, title, ocr, ocr_pending, redactions, characters"


class ContentKey(NamedTuple):
    sha256: str
    type: str
    recipe: str


@dataclass(frozen=True)
class Content:
    id: int
    sha256: str
    title: str
    ocr: bool
    ocr_pending: bool
    redactions: int
    characters: int


class PassageRow(NamedTuple):
    number: int
    start: int
    location: str
    length: int
    terms: bytes
    text: str
    header: str


def find(connection: Connection, key: ContentKey, *, hold: bool = False) -> Content | None:
    """The most complete text that is stored for these bytes. `hold` keeps it from being revised until the commit."""
    query = f"""SELECT {_COLUMNS} FROM contents WHERE (sha256, type, recipe) = (%s, %s, %s)
                ORDER BY ocr_pending, characters DESC LIMIT 1 {"FOR KEY SHARE" if hold else ""}"""
    return connection.cursor(row_factory=class_row(Content)).execute(query, key).fetchone()


def by_ids(connection: Connection, ids: list[int]) -> dict[int, Content]:
    cursor = connection.cursor(row_factory=class_row(Content))
    return {each.id: each for each in cursor.execute(f"SELECT {_COLUMNS} FROM contents WHERE id = ANY(%s)", [ids])}


def store(connection: Connection, key: ContentKey, extraction: Extraction, analysis: Analysis) -> None:
    row = connection.execute(
        f"""INSERT INTO contents ({DESCRIPTION}, spellings)
            VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING RETURNING id""",
        [*description(key, extraction, analysis), analysis.spellings],
    ).fetchone()
    if row:
        add_passages(connection, row["id"], passage_rows(extraction, analysis), revision=0)
        add_tables(connection, row["id"], extraction.tables)


def description(key: ContentKey, extraction: Extraction, analysis: Analysis) -> tuple[object, ...]:
    """The values of the columns in `DESCRIPTION`."""
    return (
        *key,
        *(extraction.ocr_pending, extraction.ocr, extraction.title, extraction.redactions),
        *(len(extraction.text), len(extraction.passages), ANALYSER_VERSION, analysis.length),
    )


def passage_rows(extraction: Extraction, analysis: Analysis) -> Iterator[PassageRow]:
    for number, (passage, (terms, length)) in enumerate(zip(extraction.passages, analysis.passages, strict=True)):
        text = extraction.text[passage.start : passage.end]
        yield PassageRow(number, passage.start, passage.location, length, terms, text, passage.header)


def add_passages(connection: Connection, content_id: int, rows: Iterable[PassageRow], *, revision: int) -> None:
    statement = f"COPY passages (content_id, revision, {', '.join(PassageRow._fields)}) FROM STDIN BINARY"
    with connection.cursor().copy(statement) as copy:
        copy.set_types(["int8", "int4", "int4", "int4", "text", "int4", "bytea", "text", "text"])
        for row in rows:
            copy.write_row((content_id, revision, *row))


def add_tables(connection: Connection, content_id: int, spans: Collection[TableSpan]) -> None:
    if spans:
        with connection.cursor().copy("COPY table_spans (content_id, start, stop, header) FROM STDIN") as copy:
            for span in spans:
                copy.write_row((content_id, span.start, span.end, span.header))


def header_at(connection: Connection, content_id: int, offset: int) -> str:
    """The header of the table whose rows hold this offset, or nothing."""
    query = "SELECT header, stop FROM table_spans WHERE content_id = %s AND start <= %s ORDER BY start DESC LIMIT 1"
    row = connection.execute(query, [content_id, offset]).fetchone()
    return row["header"] if row and offset < row["stop"] else ""


def text_range(connection: Connection, content_id: int, offset: int, limit: int) -> str:
    rows = connection.execute(
        """SELECT start, text FROM passages WHERE content_id = %(id)s AND start < %(end)s AND start >= (
               SELECT max(start) FROM passages WHERE content_id = %(id)s AND start <= %(offset)s
           ) ORDER BY number""",
        {"id": content_id, "offset": offset, "end": offset + limit},
    ).fetchall()
    return "".join(row["text"] for row in rows)[offset - rows[0]["start"] :][:limit] if rows else ""


def analyse_again(connection: Connection, content_id: int) -> None:
    """After a change of the analyser. The files are not needed for it."""
    with connection.transaction():
        # An edit would otherwise get the terms of the passages that it replaced.
        connection.execute("SELECT FROM contents WHERE id = %s FOR NO KEY UPDATE", [content_id])
        query = "SELECT header, text FROM passages WHERE content_id = %s ORDER BY number"
        analysis = analyse_passages(
            f"{row['header']}\n{row['text']}" for row in connection.execute(query, [content_id])
        )
        connection.cursor().executemany(
            "UPDATE passages SET terms = %s, length = %s WHERE content_id = %s AND number = %s",
            [(*passage, content_id, number) for number, passage in enumerate(analysis.passages)],
        )
        connection.execute(
            "UPDATE contents SET analyser = %s, length = %s, spellings = %s WHERE id = %s",
            [ANALYSER_VERSION, analysis.length, analysis.spellings, content_id],
        )


def purge_unused(connection: Connection) -> None:
    connection.execute("DELETE FROM contents WHERE NOT EXISTS (SELECT FROM files WHERE content_id = contents.id)")
    connection.execute("DELETE FROM blanks WHERE NOT EXISTS (SELECT FROM files WHERE files.sha256 = blanks.sha256)")


def note_blank(connection: Connection, key: ContentKey) -> None:
    connection.execute(
        "INSERT INTO blanks VALUES (%s, %s, %s) ON CONFLICT (sha256, type) DO UPDATE SET recipe = excluded.recipe", key
    )


def is_blank(connection: Connection, key: ContentKey) -> bool:
    query = "SELECT FROM blanks WHERE (sha256, type, recipe) = (%s, %s, %s)"
    return connection.execute(query, key).fetchone() is not None
