from collections.abc import Collection
from datetime import datetime

from psycopg.rows import DictRow
from psycopg.types.json import Jsonb

from ai_workspace.api.tokens import OWNER
from ai_workspace.common.client import Json
from ai_workspace.common.server.database import Connection

SAVES_READ = 200
_CHATS_READ = 50


def take_checkout(connection: Connection, keys: Collection[str], place: str) -> DictRow | None:
    """Removes it, under whichever of the topic's keys it was stored."""
    statement = "DELETE FROM checkouts WHERE topic = ANY(%s) AND place = %s RETURNING agent, work"
    return connection.execute(statement, [list(keys), place]).fetchone()


def put_checkout(connection: Connection, topic: str, place: str, agent: str | None, work: list[Json]) -> None:
    connection.execute(
        """INSERT INTO checkouts VALUES (%s, %s, %s, %s)
           ON CONFLICT (topic, place) DO UPDATE
           SET agent = coalesce(excluded.agent, checkouts.agent), work = excluded.work""",
        [topic, place, agent, Jsonb(work)],
    )


def work_under(connection: Connection, topics: Collection[str]) -> list[DictRow]:
    """Each report of these topics, with the topic's key of today."""
    statement = """
        SELECT wanted AS topic, work FROM unnest(%s::text[]) AS wanted, LATERAL (
            SELECT work FROM checkouts
            WHERE topic = ANY(ARRAY(SELECT key FROM names WHERE topic = wanted) || wanted) AND work <> '[]') AS found"""
    return connection.execute(statement, [list(topics)]).fetchall()


def all_work(connection: Connection) -> list[DictRow]:
    """Each report, with its topic's key of today."""
    statement = """SELECT coalesce(names.topic, checkouts.topic) AS topic, work
                   FROM checkouts LEFT JOIN names ON key = checkouts.topic WHERE work <> '[]'"""
    return connection.execute(statement).fetchall()


def remove_work(connection: Connection, keys: Collection[str]) -> None:
    connection.execute("DELETE FROM checkouts WHERE topic = ANY(%s)", [list(keys)])


def newest_saves(connection: Connection, keys: Collection[str], until: datetime) -> list[DictRow]:
    """Newest first. Forgetting counts, so that Git cannot bring back what was erased.

    The owner's tick, answer or new deadline does not, since it tells nothing of what was done in a checkout.
    """
    statement = """
        SELECT saves.* FROM unnest(%(keys)s::text[]) AS key, LATERAL (
            SELECT at, by, type, body ->> 'branch' AS branch FROM events
            WHERE topic = key AND at <= %(until)s AND type IN ('note', 'handoff', 'forget')
              AND NOT (by = %(owner)s AND type <> 'forget' AND (
                  NOT body ? 'lists' OR body ? 'handoff' OR body ? 'due' AND (body -> 'lists') - 'todo' = '{}'))
            ORDER BY at DESC LIMIT %(most)s) AS saves
        ORDER BY at DESC LIMIT %(most)s"""
    values = {"keys": list(keys), "until": until, "most": SAVES_READ, "owner": OWNER}
    return connection.execute(statement, values).fetchall()


def last_exchange(connection: Connection, projects: Collection[str], after: datetime | None) -> DictRow | None:
    """The newest thing that the user said after this time, and the last answer to it."""
    statement = """
        SELECT source, asked.at, asked.text AS asked, (
            SELECT text FROM chat_messages WHERE chat = number AND position > asked.position
            ORDER BY position DESC LIMIT 1) AS answered
        FROM (SELECT number, source FROM chats WHERE project = ANY(%s) ORDER BY number DESC LIMIT %s) AS chats,
        LATERAL (
            SELECT at, text, position FROM chat_messages WHERE chat = number AND speaker = 'user'
            ORDER BY position DESC LIMIT 1) AS asked
        WHERE asked.at > coalesce(%s::timestamptz, '-infinity') ORDER BY asked.at DESC LIMIT 1"""
    return connection.execute(statement, [list(projects), _CHATS_READ, after]).fetchone()


def is_an_earlier_name(connection: Connection, key: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM names WHERE key = %s AND topic <> key", [key]).fetchone())
