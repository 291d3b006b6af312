from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple

from psycopg.rows import class_row

from ai_workspace.common.server.database import Connection

Kind = Literal["own", "birthplace", "declared"]


class Tie(NamedTuple):
    mark: str
    topic: str
    kind: Kind
    tied_at: datetime


def take_turn(connection: Connection) -> None:
    """Of two namesakes that ask at once, one is the first."""
    connection.execute("SELECT pg_advisory_xact_lock(hashtext('memory repositories'))")


def with_marks(connection: Connection, marks: Collection[str]) -> list[Tie]:
    statement = "SELECT * FROM repositories WHERE mark = ANY(%s) AND kind <> 'declared' ORDER BY tied_at, topic"
    return connection.cursor(row_factory=class_row(Tie)).execute(statement, [list(marks)]).fetchall()


def spelt_like(connection: Connection, keys: Collection[str]) -> list[Tie]:
    statement = "SELECT * FROM repositories WHERE replace(topic, '-', '') = ANY(%s) ORDER BY tied_at"
    spellings = [key.replace("-", "") for key in keys]
    return connection.cursor(row_factory=class_row(Tie)).execute(statement, [spellings]).fetchall()


def add(connection: Connection, tie: Tie) -> None:
    connection.execute("INSERT INTO repositories VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING", tie)


def remove_birthplace(connection: Connection, mark: str) -> None:
    connection.execute("DELETE FROM repositories WHERE mark = %s AND kind = 'birthplace'", [mark])


def remove_topics(connection: Connection, keys: Collection[str]) -> None:
    connection.execute("DELETE FROM repositories WHERE topic = ANY(%s)", [list(keys)])


def keys_of(connection: Connection, key: str) -> list[str]:
    """Every key that the topic has or has had. It may not exist yet."""
    rows = connection.execute("SELECT key FROM names WHERE topic = %s", [key])
    return list({key, *(row["key"] for row in rows)})


def topic_of_repo(connection: Connection, key: str) -> str | None:
    """The newest whose checkpoints name this `repo`."""
    statement = "SELECT key FROM topics WHERE repo = %s AND repo <> '' AND updated IS NOT NULL ORDER BY updated DESC"
    row = connection.execute(statement, [key.replace("-", "")]).fetchone()
    return row["key"] if row else None


def others_with_handoffs(connection: Connection, key: str) -> list[str]:
    """The other topics that are some repository's, and in which a handoff is waiting."""
    rows = connection.execute(
        """SELECT DISTINCT waiting.topic FROM handoffs AS waiting
           WHERE state IN ('open', 'claimed') AND waiting.topic <> %s AND EXISTS (
               SELECT FROM names JOIN repositories ON replace(repositories.topic, '-', '') = replace(key, '-', '')
               WHERE names.topic = waiting.topic)""",
        [key],
    )
    return [row["topic"] for row in rows]
