"""Recall's queries. Each reads a bounded number of rows, however long the history."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import LiteralString, NamedTuple

from psycopg.rows import tuple_row

from ai_workspace.api.memory import Stage
from ai_workspace.common.server.database import Connection, one
from ai_workspace.common.text import K1, B
from workspace_memory.model.items import Item
from workspace_memory.model.kinds import LASTING
from workspace_memory.model.summary import Summary
from workspace_memory.store.derived import IS_PASSING, ITEM_COLUMNS, select_items, select_summaries

# A term is counted this far. One that is in more items says little, and counting it all would take long.
COMMON = 4000
_DEADLINES = 2000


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
               UNION ALL SELECT summary, updated, false FROM spellings JOIN topics ON topics.key = spellings.topic
               WHERE compact = spelling
               UNION ALL SELECT summary, updated, true FROM topics WHERE repo = spelling AND repo <> '') AS found
           WHERE updated IS NOT NULL ORDER BY by_repo, updated DESC""",
        [list(spellings)],
    )
    return [(row["spelling"], Summary.model_validate_json(row["summary"])) for row in rows]


def newest_topics(connection: Connection, limit: int) -> list[Summary]:
    return select_summaries(connection, "WHERE updated IS NOT NULL ORDER BY updated DESC, key LIMIT %s", [limit])


class Active(NamedTuple):
    key: str
    # Of the kinds that were asked for.
    items: int


def active_topics(
    connection: Connection, stage: Stage | None, since: datetime | None, until: datetime | None
) -> list[Active]:
    """Topics that have an item from this time, newest first."""
    rows = connection.execute(
        """SELECT key FROM topics, tstzrange(%(since)s, %(until)s, '(]') AS span, LATERAL (
               SELECT greatest(at, ended_at) AS changed FROM items
               WHERE topic = shelf AND greatest(at, ended_at) > coalesce(%(since)s, '-infinity'::timestamptz)
                 AND (span @> at OR span @> ended_at) AND text <> ''
               ORDER BY 1 DESC LIMIT 1) AS newest
           WHERE updated > coalesce(%(since)s, '-infinity'::timestamptz) AND stage = coalesce(%(stage)s, stage)
           ORDER BY stage = 'archive', changed DESC, key""",
        {"stage": stage, "since": since, "until": until},
    )
    return [Active(row["key"], 0) for row in rows]


def topics_holding(
    connection: Connection,
    kinds: Collection[str],
    stage: Stage | None,
    since: datetime | None,
    until: datetime | None,
    *,
    due_before: date | None,
    as_of: datetime | None,
) -> list[Active]:
    """Topics with open items of these kinds from this time, by their nearest deadline and then newest first."""
    is_open: LiteralString = "listed" if set(kinds) <= set(LASTING) else "state = 'current'"
    if as_of:
        is_open = "coalesce(ended_at, 'infinity') > %(as_of)s"
    rows = connection.execute(
        f"""SELECT key, items FROM topics, LATERAL (
               SELECT count(*) AS items, min(due) AS soonest, max(at) AS newest FROM items
               WHERE topic = shelf AND kind = ANY(%(kinds)s) AND {is_open}
                 AND tstzrange(%(since)s, %(until)s, '(]') @> at
                 AND (%(due)s::date IS NULL OR due <= %(due)s)) AS held
           WHERE updated IS NOT NULL AND stage = coalesce(%(stage)s, stage) AND items > 0
           ORDER BY stage = 'archive', soonest, newest DESC, key""",
        {"kinds": list(kinds), "stage": stage, "since": since, "until": until, "due": due_before, "as_of": as_of},
    )
    return [Active(**row) for row in rows]


def statistics(connection: Connection, terms: Collection[str]) -> Statistics:
    cursor = connection.execute(
        """SELECT coalesce(sum(item_count), 0) AS item_count, coalesce(sum(term_count), 0) AS term_count, (
               SELECT coalesce(jsonb_object_agg(wanted, found), '{}') FROM unnest(%(terms)s::text[]) AS wanted,
               LATERAL (
                   SELECT count(*) AS found FROM (
                       SELECT FROM postings WHERE term = wanted ORDER BY at LIMIT %(common)s) AS hits) AS counted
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
    each: int,
    limit: int,
) -> list[Item]:
    """As `Ranker` scores them, near enough, and no more than `each` wordings from a topic.

    `terms` gives each one's weight, and how many postings to read. A wording's postings are its first item's, and
    what is returned is its newest item of each kind.
    """
    scope = "true" if topic is None else "topic = (SELECT hashtextextended(shelf_of(%(topic)s), 0))"
    statement = f"""
        SELECT newest.* FROM (
            SELECT item FROM (
                SELECT item, at, score,
                       row_number() OVER (PARTITION BY topic ORDER BY score DESC, at DESC, item) AS place
                FROM (
                    SELECT item, at, topic,
                        sum(weight * frequency / (frequency + %(base)s + %(slope)s * length)) * sum(weight) AS score
                    FROM unnest(%(terms)s::text[], %(weights)s::float8[], %(depths)s::int[])
                    AS wanted (term, weight, depth), LATERAL (
                        SELECT item, at, topic, frequency, length FROM postings
                        WHERE term = wanted.term AND {scope} AND at <= coalesce(%(until)s::timestamptz, 'infinity')
                        ORDER BY at DESC LIMIT depth) AS hit
                    GROUP BY item, at, topic) AS scored) AS placed
            WHERE place <= %(each)s ORDER BY score DESC, at DESC, item LIMIT %(limit)s
        ) AS best, LATERAL (SELECT topic, wording FROM items WHERE number = item OFFSET 0) AS first, LATERAL (
            SELECT DISTINCT ON (kind) * FROM (
                SELECT {ITEM_COLUMNS} FROM items WHERE topic = first.topic AND wording = first.wording
                    AND at <= coalesce(%(until)s::timestamptz, 'infinity') ORDER BY at DESC LIMIT 8) AS twin
            ORDER BY kind, state = 'current' DESC, at DESC, position) AS newest"""
    values = {
        "terms": list(terms),
        "weights": [weight for weight, _ in terms.values()],
        "depths": [depth for _, depth in terms.values()],
        "base": K1 * (1 - B),
        "slope": K1 * B / mean_length,
        "topic": topic,
        "until": until,
        "each": each,
        "limit": limit,
    }
    return select_items(connection, statement, values)


class Quota(NamedTuple):
    """How many of a topic's rules to load, and of each other kind."""

    rules: int
    others: int


def briefing_items(
    connection: Connection, quotas: Mapping[str, Quota], branches: Collection[tuple[str, str]], until: datetime | None
) -> list[tuple[Item, int]]:
    """For each topic, that many of its newest listed items of each kind, and what a briefing needs however old it is.

    That is its deadlines, what is essential, its first context, the newest reports, and the latest of each of
    `branches`, which are pairs of a topic and a branch. A newest item comes with the number of its kind.
    """
    of_the_time = "topic = shelf AND at <= coalesce(%(until)s::timestamptz, 'infinity')"
    statement = f"""
        SELECT loaded.* FROM unnest(%(topics)s::text[], %(rules)s::int[], %(most)s::int[])
        AS asked (key, rules, most),
        shelf_of(key) AS shelf, LATERAL (
            SELECT lasting.* FROM unnest(%(lasting)s::text[]) AS wanted, LATERAL (
                SELECT {ITEM_COLUMNS}, (SELECT count(*) FROM items WHERE {of_the_time} AND kind = wanted AND listed)
                FROM items WHERE {of_the_time} AND kind = wanted AND listed
                ORDER BY at DESC, event DESC, position
                LIMIT CASE wanted WHEN 'rule' THEN rules ELSE most END) AS lasting
            UNION ALL (SELECT {ITEM_COLUMNS}, 0 FROM items WHERE topic = shelf AND listed AND due IS NOT NULL
                       ORDER BY due LIMIT %(deadlines)s)
            UNION ALL (SELECT {ITEM_COLUMNS}, 0 FROM items WHERE {of_the_time} AND listed AND essential
                       ORDER BY at DESC LIMIT most)
            UNION ALL (SELECT {ITEM_COLUMNS}, 0 FROM items WHERE topic = shelf AND kind = 'context' AND listed
                       ORDER BY at, event FETCH FIRST 1 ROW WITH TIES)
            UNION ALL (SELECT {ITEM_COLUMNS}, 0 FROM items WHERE {of_the_time} AND kind IN ('done_unlisted', 'remark')
                       AND state = 'current' ORDER BY at DESC LIMIT most)) AS loaded
        UNION ALL
        SELECT latest.*, 0 FROM unnest(%(keys)s::text[], %(branches)s::text[]) AS line (key, name),
            shelf_of(key) AS shelf, unnest(ARRAY['status', 'next']) AS wanted, LATERAL (
                SELECT {ITEM_COLUMNS} FROM items
                WHERE topic = shelf AND kind = wanted AND branch = name AND {IS_PASSING}
                ORDER BY at DESC, event DESC FETCH FIRST 1 ROW WITH TIES) AS latest"""
    values = {
        "topics": list(quotas),
        "rules": [quota.rules for quota in quotas.values()],
        "most": [quota.others for quota in quotas.values()],
        "deadlines": _DEADLINES,
        "until": until,
        "lasting": list(LASTING),
        "keys": [topic for topic, _ in branches],
        "branches": [branch for _, branch in branches],
    }
    rows = connection.cursor(row_factory=tuple_row, binary=True).execute(statement, values)
    return [(Item._make(row[:-1]), row[-1]) for row in rows.fetchall()]


def items_changed_since(connection: Connection, topic: str, since: datetime) -> list[Item]:
    statement = f"SELECT {ITEM_COLUMNS} FROM items WHERE topic = shelf_of(%s) AND greatest(at, ended_at) > %s"
    return select_items(connection, statement, [topic, since])
