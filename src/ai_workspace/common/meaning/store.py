"""The vectors of one table's texts, one for each distinct text.

That table has the columns `text` and `digest`. Beside it stand NAME_vectors and NAME_changes. Triggers only append
to the second, so that no write waits for the model or for another write. `Filler` works it off.
"""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from psycopg.rows import class_row

from ai_workspace.api.embedding import MAX_CHARACTERS, MODEL, Lane, Vector
from ai_workspace.common.server.database import Connection, one

_BYTES_FOR_A_VECTOR = 1000


def digest_of(text: str) -> UUID:
    return UUID(bytes=hashlib.md5(text.encode(), usedforsecurity=False).digest())


def literal(vector: Vector) -> str:
    """As pgvector reads it."""
    return str(vector)


@dataclass(frozen=True)
class Change:
    id: int
    digest: UUID
    # None if it has a vector already, or has gone.
    text: str | None


@dataclass(frozen=True)
class Among:
    """The rows that a search may find, as FROM and WHERE clauses.

    There are two, since for tables that have just been filled the planner would read every row for each digest.
    """

    # None when that is nearly all of them.
    every: str | None
    # Only those of `near.digest`, looked up by it before any other condition.
    with_digest: str
    values: Mapping[str, Any]


@dataclass(frozen=True)
class VectorStore:
    name: str
    source: str
    lane: Lane
    # Selects the `digest` and the `rank` of every text that should have a vector. The highest rank goes first.
    ranked: str
    # Up to this many texts are each compared with a query. More are searched through the index, which can miss one.
    few: int = 3000

    def stored(self, connection: Connection, digests: Collection[UUID]) -> dict[UUID, Vector]:
        statement = f"SELECT digest, vector::real[] FROM {self.name}_vectors WHERE digest = ANY(%s)"
        return {row["digest"]: row["vector"] for row in connection.execute(statement, [list(digests)], binary=True)}

    def cosines(self, connection: Connection, vector: Vector, digests: Collection[UUID]) -> dict[UUID, float]:
        statement = (
            f"SELECT digest, -(vector <#> %s::halfvec) AS cosine FROM {self.name}_vectors WHERE digest = ANY(%s)"
        )
        return {row["digest"]: row["cosine"] for row in connection.execute(statement, [literal(vector), list(digests)])}

    def nearest(self, connection: Connection, vector: Vector, limit: int, among: Among) -> dict[UUID, float]:
        """Cosines, the highest first."""
        values = {**among.values, "vector": literal(vector), "most": limit}
        if among.every is None and self._is_small(connection):
            # Adding 0 keeps the planner from the index. The nearest are then checked until enough have passed.
            statement = f"""
                SELECT * FROM (
                    SELECT digest, (vector <#> (SELECT %(vector)s::halfvec)) + 0 AS distance FROM {self.name}_vectors
                    ORDER BY distance OFFSET 0) AS near
                WHERE EXISTS (SELECT {among.with_digest} OFFSET 0) LIMIT %(most)s"""
        elif among.every and self._are_few(connection, among):
            statement = f"""
                SELECT digest, distance FROM (SELECT DISTINCT digest {among.every}) AS held, LATERAL (
                    SELECT vector <#> %(vector)s::halfvec AS distance FROM {self.name}_vectors
                    WHERE digest = held.digest LIMIT 1) AS compared
                ORDER BY distance LIMIT %(most)s"""
        else:
            # OFFSET keeps the planner from making a join of it, which could not walk the index.
            statement = f"""
                SELECT digest, vector <#> %(vector)s::halfvec AS distance FROM {self.name}_vectors AS near
                WHERE EXISTS (SELECT {among.with_digest} OFFSET 0)
                ORDER BY distance LIMIT %(most)s"""
        rows = sorted(connection.execute(statement, values, prepare=False), key=lambda row: row["distance"])
        return {row["digest"]: -row["distance"] for row in rows}

    def _is_small(self, connection: Connection) -> bool:
        size: int = one(connection.execute(f"SELECT pg_relation_size('{self.name}_vectors') AS size"))["size"]
        return size <= self.few * _BYTES_FOR_A_VECTOR

    def _are_few(self, connection: Connection, among: Among) -> bool:
        statement = f"SELECT count(*) FROM (SELECT {among.every} LIMIT {self.few + 1}) AS some_holders"
        count: int = one(connection.execute(statement, among.values, prepare=False))["count"]
        return count <= self.few

    def count(self, connection: Connection) -> int:
        return int(one(connection.execute(f"SELECT count(*) FROM {self.name}_vectors"))["count"])

    def is_behind(self, connection: Connection, by_more_than: int = 0) -> bool:
        statement = f"SELECT FROM {self.name}_changes WHERE rank IS NOT NULL ORDER BY rank DESC OFFSET %s LIMIT 1"
        return bool(connection.execute(statement, [by_more_than]).rowcount)

    def backlog(self, connection: Connection, mark: int | None = None) -> tuple[int, int]:
        """The newest change, or the one given, and how many texts wait up to it."""
        statement = f"""SELECT coalesce(max(id), 0) AS mark, count(rank) AS waiting FROM {self.name}_changes
                        WHERE id <= coalesce(%s::bigint, id)"""
        row = one(connection.execute(statement, [mark]))
        return row["mark"] if mark is None else mark, row["waiting"]

    def reconcile(self, connection: Connection) -> None:
        """Makes up for what no trigger saw: an upgrade, another model, or a time with the model off."""
        connection.execute(f"DELETE FROM {self.name}_vectors WHERE model <> %s", [MODEL])
        connection.execute(
            f"""INSERT INTO {self.name}_changes (digest, rank)
                SELECT digest, max(rank) FROM ({self.ranked}) AS wanted
                WHERE NOT EXISTS (SELECT FROM {self.name}_vectors WHERE digest = wanted.digest)
                    AND NOT EXISTS (SELECT FROM {self.name}_changes WHERE digest = wanted.digest AND rank IS NOT NULL)
                GROUP BY digest
                UNION ALL
                SELECT digest, NULL FROM {self.name}_vectors AS kept
                WHERE NOT EXISTS (SELECT FROM {self.source} WHERE digest = kept.digest)"""
        )

    def erase_unheld(self, connection: Connection) -> None:
        """A change with no rank says that a holder of the text has gone."""
        connection.execute(
            f"""WITH gone AS (DELETE FROM {self.name}_changes WHERE rank IS NULL RETURNING digest)
                DELETE FROM {self.name}_vectors AS kept WHERE digest = ANY(ARRAY(TABLE gone))
                    AND NOT EXISTS (SELECT FROM {self.source} WHERE digest = kept.digest)""",
            prepare=False,
        )

    def next_changes(self, connection: Connection, limit: int) -> list[Change]:
        statement = f"""
            SELECT id, digest, (
                SELECT left(text, {MAX_CHARACTERS}) FROM {self.source} WHERE digest = change.digest
                    AND NOT EXISTS (SELECT FROM {self.name}_vectors WHERE digest = change.digest) LIMIT 1) AS text
            FROM {self.name}_changes AS change WHERE rank IS NOT NULL ORDER BY rank DESC LIMIT %s"""
        return connection.cursor(row_factory=class_row(Change)).execute(statement, [limit], prepare=False).fetchall()

    def finish(self, connection: Connection, changes: Collection[Change], vectors: Mapping[UUID, Vector]) -> None:
        connection.execute(
            f"""WITH done AS (DELETE FROM {self.name}_changes WHERE id = ANY(%s))
                INSERT INTO {self.name}_vectors (digest, model, vector)
                SELECT digest, %s, vector::halfvec FROM unnest(%s::uuid[], %s::text[]) AS made (digest, vector)
                ON CONFLICT DO NOTHING""",
            [[change.id for change in changes], MODEL, list(vectors), list(map(literal, vectors.values()))],
            prepare=False,
        )

    def drop_waiting(self, connection: Connection) -> None:
        connection.execute(f"DELETE FROM {self.name}_changes WHERE rank IS NOT NULL")
