"""The queries behind a log and a digest. Postgres counts the whole history, and only what can be shown is read."""

from collections.abc import Sequence
from datetime import datetime
from typing import LiteralString, NamedTuple

from psycopg.rows import args_row

from ai_workspace.common.server.database import Connection
from workspace_memory.model.event import Event
from workspace_memory.model.items import Item
from workspace_memory.store import events
from workspace_memory.store.derived import ITEM_COLUMNS, select_items

# The conditions of the indexes items_written, items_ended and events_about_topics.
_WRITTEN: LiteralString = "items WHERE topic = (SELECT shelf_of(%(topic)s)) AND text <> ''"
_ENDED: LiteralString = f"{_WRITTEN} AND ended_at IS NOT NULL"
_ABOUT_THE_TOPIC: LiteralString = "type IN ('rename', 'merge', 'unmerge', 'stage')"
_CHANGES: LiteralString = f"""(
    SELECT at, kind, by FROM {_WRITTEN}
    UNION ALL SELECT ended_at, state, ended_by FROM {_ENDED}
    UNION ALL SELECT at, type, by FROM events
    WHERE {_ABOUT_THE_TOPIC} AND {events.OF_THE_TOPIC}) AS changes"""
_SPANS: LiteralString = "unnest(%(starts)s::timestamptz[], %(ends)s::timestamptz[]) AS span (first, last)"
_IN_SPAN: LiteralString = "at BETWEEN first AND last"
# A summary quotes only those that nobody doubts.
_DECISIONS = 24


class Span(NamedTuple):
    """Both ends are in it."""

    first: datetime
    last: datetime


class Stretch(NamedTuple):
    first: datetime
    last: datetime
    changes: int


class Tallied(NamedTuple):
    # The number of changes, by kind and writer.
    rows: list[tuple[str, str, int]]
    texts: list[str]


def stretches(connection: Connection, topic: str, span: Span) -> list[Stretch]:
    """The half days in which something changed. Each touches at most two days, whatever the time zone."""
    statement = f"""SELECT min(at), max(at), count(*) FROM {_CHANGES} WHERE at BETWEEN %(first)s AND %(last)s
                    GROUP BY date_bin('12 hours', at, '2000-01-01')"""
    cursor = connection.cursor(row_factory=args_row(Stretch), binary=True)
    return cursor.execute(statement, {"topic": topic, **span._asdict()}).fetchall()


def tallies(connection: Connection, topic: str, spans: Sequence[Span], texts: int) -> list[Tallied]:
    """For each span, the newest first, with that many of its newest texts."""
    statement = f"""
        SELECT (SELECT coalesce(jsonb_agg(jsonb_build_array(kind, by, count)), '[]') FROM (
                    SELECT kind, by, count(*) FROM {_CHANGES} WHERE {_IN_SPAN} GROUP BY kind, by) AS counted),
               ARRAY(SELECT text FROM {_WRITTEN} AND {_IN_SPAN} AND kind <> 'link' AND state <> 'retracted'
                     ORDER BY at DESC, event DESC, kind, position LIMIT %(texts)s)
        FROM {_SPANS} ORDER BY first DESC"""
    cursor = connection.cursor(row_factory=args_row(Tallied), binary=True)
    return cursor.execute(statement, {"topic": topic, "texts": texts, **_bounds(spans)}).fetchall()


def quotable_items(connection: Connection, topic: str, spans: Sequence[Span], then: datetime) -> list[Item]:
    """Each span's last status, and its newest decisions that still held then."""
    has_not_ended = "coalesce(ended_at > %(then)s, true)"
    statement = f"""
        SELECT quotable.* FROM {_SPANS}, LATERAL (
            (SELECT {ITEM_COLUMNS} FROM {_WRITTEN} AND {_IN_SPAN} AND kind = 'status'
                AND (state <> 'retracted' OR {has_not_ended})
             ORDER BY at DESC FETCH FIRST 1 ROW WITH TIES)
            UNION ALL
            (SELECT {ITEM_COLUMNS} FROM {_WRITTEN} AND {_IN_SPAN} AND kind = 'decision' AND {has_not_ended}
             ORDER BY at DESC FETCH FIRST {_DECISIONS} ROWS WITH TIES)) AS quotable"""
    return select_items(connection, statement, {"topic": topic, "then": then, **_bounds(spans)})


def last_changed_items(connection: Connection, topic: str, span: Span, most: int) -> list[Item]:
    """That many of the last to be written, and as many of the last to end."""
    statement = f"""
        (SELECT {ITEM_COLUMNS} FROM {_WRITTEN} AND at BETWEEN %(first)s AND %(last)s
         ORDER BY at DESC FETCH FIRST (%(most)s) ROWS WITH TIES)
        UNION ALL
        (SELECT {ITEM_COLUMNS} FROM {_ENDED} AND ended_at BETWEEN %(first)s AND %(last)s
         ORDER BY ended_at DESC FETCH FIRST (%(most)s) ROWS WITH TIES)"""
    return select_items(connection, statement, {"topic": topic, "most": most, **span._asdict()})


def last_topic_changes(connection: Connection, topic: str, span: Span, most: int) -> list[Event]:
    where = f"{_ABOUT_THE_TOPIC} AND {events.UNDER_ANY_NAME} AND at BETWEEN %s AND %s ORDER BY at DESC LIMIT %s"
    return events.select(connection, where, topic, *span, most)


def _bounds(spans: Sequence[Span]) -> dict[str, list[datetime]]:
    return {"starts": [span.first for span in spans], "ends": [span.last for span in spans]}
