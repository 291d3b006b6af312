"""The earlier items that a note is compared with. Postgres picks a few, however many the topic has."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import LiteralString, NamedTuple

from psycopg.rows import tuple_row
from psycopg.types.json import Jsonb

from ai_workspace.api.embedding import Vector
from ai_workspace.common.meaning.store import literal
from ai_workspace.common.server.database import Connection
from ai_workspace.common.text import query_words
from workspace_memory.model.bodies import Note
from workspace_memory.model.event import Event
from workspace_memory.model.items import Item
from workspace_memory.review.judging import BARS
from workspace_memory.store.derived import IS_PASSING, ITEM_COLUMNS

# By meaning, a note is compared with this many of the newest items of each kind, and of those closed after it.
_OPEN, _CLOSED_SINCE = 400, 50
# By words, this many of each term's newest postings are read, and this many of the likeliest wordings are looked up,
# each with its newest few items. Under this share of terms, too few words can be shared for a hint.
_POSTINGS, _WORDINGS, _TWINS, _BY_WORDS = 100, 60, 8, 6
_LEAST_SHARE = 0.25

# The branch's next step, unless the note gives a new one.
_STEP: LiteralString = f"""
    SELECT * FROM items WHERE topic = shelf_of(%(topic)s) AND kind = 'next' AND branch = %(branch)s AND {IS_PASSING}
    ORDER BY at DESC, event DESC LIMIT 1"""
_IS_A_RIVAL: LiteralString = "at < %(at)s AND text <> '' AND id <> ALL(%(kept)s)"
_OPEN_UNTIL_THEN: LiteralString = f"""
    SELECT * FROM (
        SELECT earlier.* FROM unnest(%(kinds)s::text[]) AS wanted, LATERAL (
            SELECT * FROM items WHERE topic = shelf_of(%(topic)s) AND kind = wanted AND listed AND at < %(at)s
            ORDER BY at DESC, event DESC, position LIMIT {_OPEN}) AS earlier
        UNION ALL (
            SELECT * FROM items WHERE topic = shelf_of(%(topic)s) AND greatest(at, ended_at) >= %(at)s
                AND at < %(at)s AND kind = ANY(%(kinds)s)
            ORDER BY greatest(at, ended_at) LIMIT {_CLOSED_SINCE})
        UNION ALL SELECT * FROM ({_STEP}) AS step WHERE 'next' = ANY(%(kinds)s)) AS any_kind
    WHERE {_IS_A_RIVAL}"""


class Survey(NamedTuple):
    """Of the items that can be compared by meaning."""

    kinds: set[str]
    # Those with no vector yet, newest first.
    lacking: list[Item]
    # Whether the topic may have older ones.
    is_partial: bool


@dataclass(frozen=True)
class Rivals:
    """The items of a topic that were open until the note."""

    connection: Connection
    topic: str
    note: Event

    def sharing_words(self, claims: Sequence[Item]) -> list[list[Item]]:
        """For each claim, those that have the most of its terms, or the most of whose terms it has."""
        statement = f"""
            SELECT place, {ITEM_COLUMNS}
            FROM jsonb_to_recordset(%(claims)s) AS claim (place int, terms text[], kinds text[]), LATERAL (
                (SELECT twin.* FROM (
                     SELECT item FROM unnest(terms) AS wanted, LATERAL (
                         SELECT item, length FROM postings
                         WHERE topic = (SELECT hashtextextended(shelf_of(%(topic)s), 0)) AND term = wanted
                             AND at < %(at)s ORDER BY at DESC LIMIT {_POSTINGS}) AS hit
                     GROUP BY item, length HAVING count(*) >= {_LEAST_SHARE} * least(length, cardinality(terms))
                     ORDER BY count(*)::float8 / least(length, cardinality(terms)) DESC, item LIMIT {_WORDINGS}
                 ) AS best, LATERAL (SELECT topic, wording FROM items WHERE number = item OFFSET 0) AS first, LATERAL (
                     SELECT * FROM items WHERE topic = first.topic AND wording = first.wording AND at < %(at)s
                     ORDER BY at DESC LIMIT {_TWINS}) AS twin
                 WHERE kind = ANY(kinds) AND (listed OR ended_at >= %(at)s) LIMIT {_BY_WORDS})
                UNION ALL SELECT * FROM ({_STEP}) AS step WHERE 'next' = ANY(kinds)) AS found
            WHERE {_IS_A_RIVAL}"""
        asked = [
            {"place": place, "terms": _core_terms(claim.text), "kinds": list(BARS[claim.kind])}
            for place, claim in enumerate(claims)
        ]
        rows = self._rows(statement, self._values(claims) | {"claims": Jsonb(asked)}) if claims else []
        return [[item for asker, item in rows if asker == place] for place in range(len(claims))]

    def survey(self, claims: Sequence[Item]) -> Survey:
        statement = f"""
            SELECT lacks, total, {ITEM_COLUMNS} FROM (
                SELECT *, NOT EXISTS (SELECT FROM item_vectors WHERE digest = rival.digest OFFSET 0) AS lacks,
                    row_number() OVER same_kind AS place, count(*) OVER same_kind AS total
                FROM ({_OPEN_UNTIL_THEN}) AS rival WINDOW same_kind AS (PARTITION BY kind)) AS surveyed
            WHERE lacks OR place = 1 ORDER BY at DESC, event DESC, position"""
        cursor = self.connection.cursor(row_factory=tuple_row, binary=True).execute(statement, self._values(claims))
        rows = [(lacks, total, Item._make(fields)) for lacks, total, *fields in cursor]
        return Survey(
            kinds={item.kind for _, _, item in rows},
            lacking=[item for lacks, _, item in rows if lacks],
            is_partial=any(total >= _OPEN for _, total, _ in rows),
        )

    def nearest(self, claim: Item, vector: Vector, limit: int) -> list[tuple[float, Item]]:
        """Of those that have a vector, with their cosines."""
        statement = f"""
            SELECT cosine, {ITEM_COLUMNS} FROM (
                SELECT * FROM ({_OPEN_UNTIL_THEN}) AS rival, LATERAL (
                    SELECT -(vector <#> %(vector)s::halfvec) AS cosine FROM item_vectors
                    WHERE digest = rival.digest OFFSET 0) AS compared
                ORDER BY cosine DESC LIMIT %(limit)s) AS nearest"""
        return self._rows(statement, self._values([claim]) | {"vector": literal(vector), "limit": limit})

    def _rows(self, statement: LiteralString, values: dict[str, object]) -> list[tuple[float, Item]]:
        rows = self.connection.cursor(row_factory=tuple_row, binary=True).execute(statement, values).fetchall()
        return [(row[0], Item._make(row[1:])) for row in rows]

    def _values(self, claims: Collection[Item]) -> dict[str, object]:
        body = self.note.body
        assert isinstance(body, Note)
        return {
            "topic": self.topic,
            "at": self.note.at,
            "kinds": list({kind for claim in claims for kind in BARS[claim.kind]}),
            "branch": None if "next" in body.lists else body.branch or "",
            "kept": body.keep,
        }


def _core_terms(text: str) -> list[str]:
    return list({term for word in query_words(text) for term in word.core})
