from collections.abc import Collection
from typing import NamedTuple

from ai_workspace.api.embedding import Vector
from ai_workspace.common.meaning.store import Among, VectorStore
from ai_workspace.common.server.database import Connection
from workspace_memory.store.derived import TOPIC

ITEMS = VectorStore("item", "items", "memory", "SELECT digest, extract(epoch FROM at) AS rank FROM items")
MESSAGES = VectorStore(
    "message", "chat_messages", "chats", "SELECT digest, extract(epoch FROM at) AS rank FROM chat_messages"
)

_IN_TOPIC = "topic = (SELECT shelf_of(%(topic)s))"
_WANTED = f"""(%(topic)s::text IS NULL OR {_IN_TOPIC}) AND (%(kinds)s::text[] IS NULL OR kind = ANY(%(kinds)s))
    AND (listed OR NOT %(listed)s)"""
_TWINS = 5


class Near(NamedTuple):
    id: str
    topic: str
    cosine: float


def nearest_items(
    connection: Connection,
    vector: Vector,
    limit: int,
    *,
    topic: str | None = None,
    kinds: Collection[str] | None = None,
    listed_only: bool = False,
) -> list[Near]:
    """The items with the `limit` nearest texts, nearest first. Of those with one text, the newest few."""
    values = {"topic": topic, "kinds": None if kinds is None else list(kinds), "listed": listed_only}
    # Named outright, so that even a plan made for any values can use the topic's index.
    wanted = f"{_IN_TOPIC} AND {_WANTED}" if topic else _WANTED
    twins = f"FROM (SELECT * FROM items WHERE digest = near.digest ORDER BY at DESC OFFSET 0) AS items WHERE {_WANTED}"
    every = f"FROM items WHERE {wanted}" if topic or kinds or listed_only else None
    cosines = ITEMS.nearest(connection, vector, limit, Among(every, twins, values))
    rows = connection.execute(
        f"""SELECT twin.* FROM unnest(%(digests)s::uuid[]) WITH ORDINALITY AS near (digest, place), LATERAL (
                SELECT id, {TOPIC}, digest, at {twins} ORDER BY at DESC LIMIT {_TWINS}) AS twin
            ORDER BY place, at DESC""",
        values | {"digests": list(cosines)},
    )
    return [Near(row["id"], row["topic"], cosines[row["digest"]]) for row in rows]
