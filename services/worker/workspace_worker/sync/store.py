import secrets
from datetime import datetime
from typing import Any

from psycopg.sql import SQL, Identifier, Placeholder
from psycopg.types.json import Jsonb
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from ai_workspace.api.errors import Conflict
from ai_workspace.api.sync import SetAside, SyncConflict
from ai_workspace.common.server.database import Connection


class Binding(BaseModel):
    id: str
    remote: str
    confirmed: bool
    read_commit: str | None
    cursor: str | None
    verified_commit: str | None
    verified_at: datetime | None
    error: str | None
    conflicts: list[SyncConflict]
    resolving: list[SyncConflict]
    set_aside: list[SetAside]
    github_retry_at: datetime | None


def get(connection: Connection) -> Binding | None:
    row = connection.execute("SELECT * FROM binding").fetchone()
    return Binding(**row) if row else None


def bind(connection: Connection, remote: str, *, confirmed: bool) -> None:
    """The same remote again, as with a new token, goes on from where it was."""
    with connection.transaction():
        connection.execute("LOCK binding")
        connection.execute("DELETE FROM binding WHERE remote <> %s", [remote])
        connection.execute(
            """INSERT INTO binding (id, remote, confirmed) VALUES (%s, %s, %s)
               ON CONFLICT ((true)) DO UPDATE SET github_retry_at = NULL,
                   confirmed = binding.confirmed OR excluded.confirmed""",
            [secrets.token_hex(8), remote, confirmed],
        )


def unbind(connection: Connection) -> None:
    connection.execute("DELETE FROM binding")


def update(connection: Connection, binding: Binding, **changes: Any) -> None:
    """Changes the row, and `binding` with it. This is also what stops a sync whose remote was unbound meanwhile."""
    columns = SQL(", ").join(SQL("{} = {}").format(Identifier(name), Placeholder()) for name in changes)
    values = [Jsonb(to_jsonable_python(value)) if isinstance(value, list) else value for value in changes.values()]
    if not connection.execute(
        SQL("UPDATE binding SET {} WHERE id = %s").format(columns), [*values, binding.id]
    ).rowcount:
        raise Conflict("The remote was changed during this sync. Sync again.")
    for name, value in changes.items():
        setattr(binding, name, value)
