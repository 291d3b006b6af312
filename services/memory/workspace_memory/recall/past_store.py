"""Picks the few events whose fold tells how a topic stood at an earlier time."""

from collections.abc import Collection
from datetime import datetime
from typing import LiteralString, NamedTuple

from ai_workspace.common.server.database import Connection
from workspace_memory.model.event import Event
from workspace_memory.model.kinds import PASSING
from workspace_memory.store import events

_BY_THEN: LiteralString = f"events WHERE {events.OF_THE_TOPIC} AND at <= %(then)s"
_HAS_TEXT: LiteralString = "body @? '$.lists.*[*] ? (@ != null)'"
# A topic's `Summary` is the same from these events as from all: the first, the last, and one of each sort.
_TELLING: tuple[LiteralString, ...] = (
    f"SELECT id FROM {_BY_THEN} AND (type IN ('stage', 'rename', 'unmerge') OR body ?| '{{whole_topic,apart}}')",
    f"SELECT id FROM {_BY_THEN} AND {_HAS_TEXT} AND topic = %(topic)s ORDER BY at, id LIMIT 1",
    f"""SELECT DISTINCT ON (by) id FROM {_BY_THEN} AND type <> 'forget' AND (targets <> '{{}}' OR {_HAS_TEXT})
        ORDER BY by, at DESC, id DESC""",
    f"SELECT id FROM {_BY_THEN} AND body ? 'repo' AND {_HAS_TEXT} ORDER BY at DESC, id DESC LIMIT 1",
    f"SELECT id FROM {_BY_THEN} AND body ? 'business' AND {_HAS_TEXT} LIMIT 1",
    f"SELECT DISTINCT ON (session) id FROM {_BY_THEN} AND type = 'note' AND {_HAS_TEXT} LIMIT 2",
    f"SELECT id FROM {_BY_THEN} AND body @? '$.lists.todo[*] ? (@ != null)' LIMIT 1",
    f"SELECT id FROM {_BY_THEN} AND body @? '$.lists.decisions[*] ? (@ != null)' LIMIT 1",
    f"SELECT id FROM {_BY_THEN} AND body @? '$.lists.rules[*] ? (@ != null)' LIMIT 1",
    """SELECT DISTINCT ON (wording) event FROM items
       WHERE topic = shelf_of(%(topic)s) AND at <= %(then)s AND kind = 'link' LIMIT 3""",
)


class Standing(NamedTuple):
    ids: set[str]
    # By kind.
    left_out: dict[str, int]


def events_for(connection: Connection, topic: str, then: datetime, items: Collection[str]) -> list[Event]:
    """Those that wrote these items, those that sent a handoff, and those that tell of the topic as a whole."""
    picks = (
        *_TELLING,
        f"SELECT id FROM {_BY_THEN} AND type = 'handoff'",
        "SELECT event FROM unnest(%(items)s::text[]) AS wanted JOIN items ON number = item_number(wanted)",
    )
    statement = " UNION ".join(f"({pick})" for pick in picks)
    rows = connection.execute(statement, {"topic": topic, "then": then, "items": list(items)})
    return [event for event in events.with_ids(connection, [row["id"] for row in rows]) if event.at <= then]


def revised_after(connection: Connection, topic: str, then: datetime) -> set[str]:
    """The items whose kind or end of today says nothing of what it was then."""
    statement = f"""SELECT unnest(targets) AS id FROM events
                    WHERE {events.OF_THE_TOPIC} AND at > %(then)s AND type IN ('retract', 'pin', 'unpin', 'undo')"""
    return {row["id"] for row in connection.execute(statement, {"topic": topic, "then": then})}


def standing(connection: Connection, topic: str, then: datetime, most: int, apart_from: Collection[str]) -> Standing:
    """What `store.briefing_items` would have given then."""
    rows = connection.execute(
        """WITH held AS (
               SELECT DISTINCT ON (kind, branch, wording, state = 'done' AND ended_at <= %(then)s)
                   id, event, kind, branch, at, due, essential FROM items
               WHERE topic = shelf_of(%(topic)s) AND at <= %(then)s AND id NOT IN (SELECT unnest(%(apart)s::text[]))
                 AND (coalesce(ended_at > %(then)s, true) OR kind = ANY(%(passing)s) AND state = 'done')
               ORDER BY kind, branch, wording, state = 'done' AND ended_at <= %(then)s, at DESC, event DESC, position),
           judged AS (
               SELECT id, kind, due IS NOT NULL
                   OR rank() OVER (PARTITION BY kind, branch, essential ORDER BY at DESC, event DESC)
                      <= CASE WHEN kind = ANY(%(passing)s) THEN 1 ELSE %(most)s END
                   OR kind = 'context' AND rank() OVER (PARTITION BY kind ORDER BY at, event) = 1 AS is_wanted
               FROM held)
           SELECT kind, array_agg(id) FILTER (WHERE is_wanted) AS ids, count(*) FILTER (WHERE NOT is_wanted) AS others
           FROM judged GROUP BY kind""",
        {"topic": topic, "then": then, "most": most, "apart": list(apart_from), "passing": list(PASSING)},
    ).fetchall()
    left_out = {row["kind"]: row["others"] for row in rows if row["kind"] not in PASSING}
    return Standing({id for row in rows for id in row["ids"] or ()}, left_out)
