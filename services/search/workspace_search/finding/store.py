"""What a search asks of Postgres."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

from psycopg.rows import args_row, tuple_row

from ai_workspace.api.embedding import Vector
from ai_workspace.common.meaning.store import Among, literal
from ai_workspace.common.server.database import Connection, one
from workspace_search.catalogue.files import SELECT_FILES, File
from workspace_search.finding.filters import PASSES, Filters
from workspace_search.meaning.store import PASSAGES
from workspace_search.roots import names
from workspace_search.roots.scope import IN_SCOPE, Scope

_MOST_NAMESAKES = 200
_MOST_COPIES = 20
# Enough of a passage to tell its language.
_OPENING = "left(text, 600)"


class Compared(NamedTuple):
    key: int
    number: int
    opening: str
    cosine: float | None


def generation(connection: Connection) -> int:
    return int(one(connection.execute("SELECT generation FROM index_state"))["generation"])


def statistics(connection: Connection, scope: Scope) -> tuple[int, float]:
    """How many passages a folder has in the index, and their mean length."""
    row = one(
        connection.execute(
            f"""SELECT coalesce(sum(passages), 0) AS passages, coalesce(sum(length), 0) AS length
                FROM published JOIN files ON key = file_key WHERE {IN_SCOPE} AND (stamp IS NOT NULL OR length > 0)""",
            scope.parameters,
            prepare=False,
        )
    )
    return row["passages"], max(float(row["length"]) / max(row["passages"], 1), 1)


def candidate_rows(
    connection: Connection, found: Collection[tuple[int, int]], filters: Filters
) -> list[tuple[int, str, int, int, bytes]]:
    """Key, path, passage number, length and terms. The filters are applied again, as the index can be behind."""
    return _passage_rows(connection, "length, terms", found, filters)


def passage_texts(
    connection: Connection, found: Collection[tuple[int, int]], filters: Filters
) -> list[tuple[int, str, int, str]]:
    """Key, path, passage number and text."""
    return _passage_rows(connection, "text", found, filters)


def passages_like(
    connection: Connection, words: list[str], file_keys: Collection[int] | None, filters: Filters, limit: int
) -> list[tuple[int, str, int, str]]:
    """As `passage_texts`, for those where the words stand in a row. It reads every passage until it has enough."""
    query = f"""SELECT key, path, number, text FROM files JOIN passages USING (content_id)
                WHERE {PASSES} AND (%(keys)s::bigint[] IS NULL OR key = ANY(%(keys)s)) AND text ~* %(pattern)s
                LIMIT {limit}"""
    values = {"keys": file_keys and list(file_keys), "pattern": r"\s+".join(map(re.escape, words))}
    return connection.cursor(row_factory=tuple_row).execute(query, filters.parameters | values).fetchall()


def compared(connection: Connection, vector: Vector, found: Collection[tuple[int, int]]) -> list[Compared]:
    query = f"""
        SELECT key, number, opening,
            (SELECT -(vector <#> %s::halfvec) FROM passage_vectors WHERE digest = passage.digest)
        FROM unnest(%s::bigint[], %s::int[]) AS wanted (key, number),
        LATERAL (SELECT content_id FROM files WHERE files.key = wanted.key LIMIT 1) AS file,
        LATERAL (
            SELECT digest, {_OPENING} AS opening FROM passages
            WHERE content_id = file.content_id AND number = wanted.number LIMIT 1
        ) AS passage"""
    values = [literal(vector), [key for key, _ in found], [number for _, number in found]]
    return connection.cursor(row_factory=args_row(Compared)).execute(query, values).fetchall()


def nearest(connection: Connection, vector: Vector, limit: int, filters: Filters) -> list[Compared]:
    """Nearest first."""
    among = Among(
        f"FROM files, LATERAL (SELECT digest FROM passages WHERE content_id = files.content_id OFFSET 0) AS own "
        f"WHERE {PASSES}",
        f"""FROM (SELECT * FROM passages WHERE digest = near.digest OFFSET 0) AS passage,
            LATERAL (SELECT * FROM files WHERE content_id = passage.content_id OFFSET 0) AS files WHERE {PASSES}""",
        filters.parameters,
    )
    cosines = PASSAGES.nearest(connection, vector, limit, among)
    query = f"""
        SELECT copy.*, cosine FROM unnest(%(digests)s::uuid[], %(cosines)s::float8[]) AS near (digest, cosine),
        LATERAL (
            SELECT key, number, {_OPENING} {among.with_digest}
            ORDER BY mtime_ns DESC, number LIMIT {_MOST_COPIES}
        ) AS copy ORDER BY cosine DESC, key DESC, number"""
    values = filters.parameters | {"digests": list(cosines), "cosines": list(cosines.values())}
    return connection.cursor(row_factory=args_row(Compared)).execute(query, values, prepare=False).fetchall()


def _passage_rows(
    connection: Connection, columns: str, found: Collection[tuple[int, int]], filters: Filters
) -> list[Any]:
    # LIMIT keeps the planner to index look-ups, whatever it believes of tables that have just been filled.
    query = f"""
        SELECT key, path, number, {columns}
        FROM unnest(%(keys)s::bigint[], %(numbers)s::int[]) AS wanted (key, number),
        LATERAL (SELECT path, content_id FROM files WHERE files.key = wanted.key AND {PASSES} LIMIT 1) AS file,
        LATERAL (
            SELECT {columns} FROM passages WHERE content_id = file.content_id AND number = wanted.number LIMIT 1
        ) AS passage"""
    wanted = {"keys": [key for key, _ in found], "numbers": [number for _, number in found]}
    return connection.cursor(row_factory=tuple_row, binary=True).execute(query, filters.parameters | wanted).fetchall()


def named(connection: Connection, query: str, filters: Filters) -> list[tuple[int, bool]]:
    """The files that a query names, each with whether it gave the extension too. Those with no text count as well."""
    folder, _, name = names.displayed(query).strip().replace("\\", "/").rpartition("/")
    forms = {name, name.strip("\"'`“”‘’")}
    rows = connection.execute(
        f"""SELECT key, path, name_key, type FROM files
            WHERE name_key = ANY(%(keys)s) AND {PASSES} AND kind = 'file'
                AND reason IS DISTINCT FROM 'excluded'
            ORDER BY mtime_ns DESC LIMIT {_MOST_NAMESAKES}""",
        filters.parameters | {"keys": [names.name_key(each) for f in forms for each in (f, names.split_type(f)[0])]},
    )
    whole = {(names.name_key(stem), extension) for stem, extension in map(names.split_type, forms)}
    bare = set() if folder else {names.name_key(form) for form in forms}
    found = [(row, (row["name_key"], row["type"]) in whole) for row in rows]
    # Of files with one name, those in the folder that was given too are meant.
    in_folder = [each for each in found if folder and _ends_alike(folder, each[0]["path"].rpartition("/")[0])]
    return [(row["key"], is_whole) for row, is_whole in in_folder or found if is_whole or row["name_key"] in bare]


def details(connection: Connection, wanted: list[tuple[int, int]]) -> dict[int, tuple[File, dict[str, Any]]]:
    """For each (key, passage number), the file, and its content and that passage if it has text."""
    rows = connection.execute(
        f"""SELECT file.*, title, ocr, contents.passages, start, location, text
            FROM unnest(%s::bigint[], %s::int[]) AS wanted (key, number)
            CROSS JOIN LATERAL ({SELECT_FILES} WHERE files.key = wanted.key LIMIT 1) AS file
            LEFT JOIN LATERAL (SELECT * FROM contents WHERE id = file.content_id LIMIT 1) AS contents ON true
            LEFT JOIN LATERAL (
                SELECT * FROM passages WHERE content_id = file.content_id AND number = wanted.number LIMIT 1
            ) AS passage ON true""",
        [[key for key, _ in wanted], [number for _, number in wanted]],
    )
    return {row["key"]: (File.from_row(row), row) for row in rows}


def _ends_alike(given: str, folder: str) -> bool:
    return bool(folder) and (f"/{given}".endswith(f"/{folder}") or f"/{folder}".endswith(f"/{given}"))
