"""The contents before and after each change. They are in Postgres, where no agent and no command can reach them."""

from collections.abc import Iterable

from ai_workspace.api.errors import NotFound
from ai_workspace.common.server.database import Connection
from workspace_files.disk.tree import hash_of

FORGOTTEN = "The journal no longer holds this change: its history was cleared, or it is past the retention limit."


def keep(connection: Connection, contents: Iterable[bytes]) -> None:
    for content in contents:
        connection.execute("INSERT INTO journal VALUES (%s, %b) ON CONFLICT DO NOTHING", [hash_of(content), content])


def content(connection: Connection, hash: str | None) -> bytes:
    if hash is None:
        return b""
    if row := connection.execute("SELECT content FROM journal WHERE hash = %s", [hash], binary=True).fetchone():
        return bytes(row["content"])
    raise NotFound(FORGOTTEN)


def drop_unused(connection: Connection) -> None:
    connection.execute("DELETE FROM journal WHERE NOT EXISTS (SELECT FROM jobs WHERE contents @> ARRAY[hash])")
