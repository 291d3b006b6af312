"""Recall's queries. Each reads a bounded number of rows, however long the history."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from psycopg.rows import tuple_row

from ai_workspace.api.memory import Stage
from ai_workspace.common.server.database import Connection, one
from ai_workspace.common.text import K1, B
from workspace_memory.model.items import LASTING_KINDS, Item
from workspace_memory.model.summary import Summary
from workspace_memory.store.derived import ITEM_COLUMNS, select_items, select_summaries

# A term is counted this far. One that is in more items says little, and counting it all would take long.
COMMON = 4000


@dataclass(frozen=True)
class Statistics:
    item_count: int
    term_count: int
    containing: dict[str, int]
    # The topics with one of the terms in a name, each with that name's terms.
    names: list[tuple[str, list[str]]]


def topics_called(connection: Connection, spellings: Collection[str]) -> list[tuple[str, Summary]]:
    """By a name, an earlier name or the repo; those by name first."""
    rows = connection.execute(
        """SELECT spelling, summary::text FROM unnest(%s::text[]) AS spelling, LATERAL (
               SELECT summary, updated, false AS by_repo FROM names JOIN topics ON topics.key = names.topic
               WHERE compact = spelling
               UNION ALL SELECT summary, updated, true FROM topics WHERE repo = spelling AND repo <> '') AS found
           WHERE updated IS NOT NULL ORDER BY by_repo, updated DESC""",
        [list(spellings)],
    )
    return [(row["spelling"], Summary.model_validate_json(row["summary"])) for row in rows]


def newest_topics(connection: Connection, limit: int) -> list[Summary]:
    return select_summaries(connection, "WHERE updated IS NOT NULL ORDER BY updated DESC, key LIMIT %s", [limit])


def topics_with_activity(
    connection: Connection,
    kinds: Collection[str] | None,
    stage: Stage | None,
    since: datetime | None,
    until: datetime | None,
) -> list[str]:
    """Topics that have an item from this time, newest first. With `kinds`, a current item of one of them."""
    rows = connection.execute(
        """SELECT key FROM topics, tstzrange(%(since)s, %(until)s, '(]') AS span, LATERAL (
               SELECT greatest(at, ended_at) AS changed FROM items
               WHERE topic = key AND greatest(at, ended_at) > coalesce(%(since)s, '-infinity'::timestamptz)
                 AND (span @> at OR span @> ended_at)
                 AND (%(kinds)s::text[] IS NULL OR kind = ANY(%(kinds)s) AND state = 'current')
               ORDER BY 1 DESC LIMIT 1) AS newest
           WHERE updated > coalesce(%(since)s, '-infinity'::timestamptz) AND stage = coalesce(%(stage)s, stage)
           ORDER BY stage = 'archive', changed DESC, key""",
        {"kinds": list(kinds) if kinds else None, "stage": stage, "since": since, "until": until},
    )
    return [row["key"] for row in rows]


def statistics(connection: Connection, terms: Collection[str]) -> Statistics:
    cursor = connection.execute(
        """SELECT coalesce(sum(item_count), 0) AS item_count, coalesce(sum(term_count), 0) AS term_count, (
               SELECT coalesce(jsonb_object_agg(wanted, found), '{}') FROM unnest(%(terms)s::text[]) AS wanted,
               LATERAL (
                   SELECT count(*) AS found FROM (
                       SELECT FROM postings WHERE term = wanted ORDER BY at DESC LIMIT %(common)s) AS hits) AS counted
               WHERE found > 0) AS containing, (
               SELECT coalesce(jsonb_agg(jsonb_build_array(topic, terms)), '[]') FROM (
                   SELECT topic, terms FROM names,
                   LATERAL (SELECT updated FROM topics WHERE key = topic OFFSET 0) AS its
                   WHERE terms && %(terms)s::text[] AND updated IS NOT NULL
                   ORDER BY updated DESC LIMIT 200) AS newest) AS names
           FROM topics""",
        {"terms": list(terms), "common": COMMON},
    )
    return Statistics(**one(cursor))


def best_items(
    connection: Connection,
    terms: Mapping[str, tuple[float, int]],
    mean_length: float,
    *,
    topic: str | None,
    until: datetime | None,
    limit: int,
) -> list[Item]:
    """As `Ranker` scores them, near enough. `terms` gives each one's weight, and how many postings to read."""
    scope = "true" if topic is None else "topic = hashtextextended(%(topic)s, 0)"
    statement = f"""
        SELECT {ITEM_COLUMNS} FROM (
            SELECT item, score, max(score) OVER () AS top FROM (
                SELECT item,
                    sum(weight * frequency / (frequency + %(base)s + %(slope)s * length)) * sum(weight) AS score
                FROM unnest(%(terms)s::text[], %(weights)s::float8[], %(depths)s::int[])
                AS wanted (term, weight, depth), LATERAL (
                    SELECT item, at, frequency, length FROM postings
                    WHERE term = wanted.term AND {scope} AND at <= coalesce(%(until)s::timestamptz, 'infinity')
                    ORDER BY at DESC LIMIT depth) AS hit
                GROUP BY item, at ORDER BY score DESC, at DESC, item LIMIT %(limit)s) AS scored
        ) AS best, LATERAL (SELECT * FROM items WHERE number = item OFFSET 0) AS found
        WHERE score >= top / 4"""
    values = {
        "terms": list(terms),
        "weights": [weight for weight, _ in terms.values()],
        "depths": [depth for _, depth in terms.values()],
        "base": K1 * (1 - B),
        "slope": K1 * B / mean_length,
        "topic": topic,
        "until": until,
        "limit": limit,
    }
    return select_items(connection, statement, values)


def briefing_items(connection: Connection, per_kind: Mapping[str, int]) -> list[tuple[Item, int]]:
    """For each topic, that many of its newest listed items of each kind, and its newest status and next step.

    A listed item comes with the number that its topic has of its kind.
    """
    statement = f"""
        SELECT newest.* FROM unnest(%s::text[], %s::int[]) AS asked (key, most), LATERAL (
            SELECT lasting.* FROM unnest(%s::text[]) AS wanted, LATERAL (
                SELECT {ITEM_COLUMNS}, (SELECT count(*) FROM items WHERE topic = key AND kind = wanted AND listed)
                FROM items WHERE topic = key AND kind = wanted AND listed
                ORDER BY at DESC, event DESC, position LIMIT most) AS lasting
            UNION ALL
            SELECT latest.*, 0 FROM unnest(ARRAY['status', 'next']) AS wanted, LATERAL (
                SELECT {ITEM_COLUMNS} FROM items
                WHERE topic = key AND kind = wanted AND kind IN ('status', 'next') AND state <> 'retracted'
                ORDER BY at DESC, event DESC FETCH FIRST 1 ROW WITH TIES) AS latest) AS newest"""
    cursor = connection.cursor(row_factory=tuple_row, binary=True)
    cursor.execute(statement, [list(per_kind), list(per_kind.values()), list(LASTING_KINDS)])
    return [(Item._make(row[:-1]), row[-1]) for row in cursor.fetchall()]


def items_changed_since(connection: Connection, topic: str, since: datetime) -> list[Item]:
    statement = f"SELECT {ITEM_COLUMNS} FROM items WHERE topic = %s AND greatest(at, ended_at) > %s"
    return select_items(connection, statement, [topic, since])
