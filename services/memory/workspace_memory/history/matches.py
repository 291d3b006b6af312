"""Reads what `ordering` needs to know of messages."""

from collections.abc import Mapping
from datetime import datetime

from psycopg.rows import DictRow

from ai_workspace.api.embedding import Vector
from ai_workspace.common.meaning.ranking import Match, is_korean
from ai_workspace.common.meaning.store import Among, literal
from ai_workspace.common.server.database import Connection
from workspace_memory.history.ordering import Found, Place
from workspace_memory.meaning.store import MESSAGES

_NEAREST_TEXTS = 30
_COPIES = 3
_COLUMNS = "chat, position, at, left(text, 600) AS opening"


def described(connection: Connection, shares: Mapping[Place, float], vector: Vector | None) -> list[Found]:
    """In the order given."""
    rows = connection.execute(
        f"""SELECT message.*,
                (SELECT -(vector <#> %s::halfvec) FROM message_vectors WHERE digest = message.digest) AS cosine
            FROM unnest(%s::bigint[], %s::int[]) WITH ORDINALITY AS wanted (chat, position, place), LATERAL (
                SELECT {_COLUMNS}, digest FROM chat_messages
                WHERE chat = wanted.chat AND position = wanted.position LIMIT 1) AS message
            ORDER BY place""",
        [vector and literal(vector), [each.chat for each in shares], [each.position for each in shares]],
    )
    return [_found(row, shares[Place(row["chat"], row["position"])]) for row in rows]


def nearest(
    connection: Connection, vector: Vector, project: str | None, since: datetime | None, until: datetime | None
) -> list[Found]:
    wanted = """at > coalesce(%(since)s::timestamptz, '-infinity')
                AND at <= coalesce(%(until)s::timestamptz, 'infinity')"""
    every = f"FROM chat_messages WHERE {wanted}"
    if project:
        every += " AND chat = ANY(ARRAY(SELECT number FROM chats WHERE project = %(project)s))"
        wanted += " AND (SELECT project FROM chats WHERE number = chat) = %(project)s"
    copies = f"""FROM (SELECT * FROM chat_messages WHERE digest = near.digest ORDER BY at DESC OFFSET 0) AS message
                 WHERE {wanted}"""
    values = {"project": project, "since": since, "until": until}
    cosines = MESSAGES.nearest(connection, vector, _NEAREST_TEXTS, Among(every, copies, values))
    rows = connection.execute(
        f"""SELECT copy.*, cosine FROM unnest(%(digests)s::uuid[], %(cosines)s::float8[]) AS near (digest, cosine),
            LATERAL (SELECT {_COLUMNS} {copies} ORDER BY at DESC LIMIT {_COPIES}) AS copy""",
        values | {"digests": list(cosines), "cosines": list(cosines.values())},
    )
    return [_found(row, 0)._replace(by_meaning=True) for row in rows]


def _found(row: DictRow, share: float) -> Found:
    return Found(Place(row["chat"], row["position"]), row["at"], Match(share, row["cosine"], is_korean(row["opening"])))
