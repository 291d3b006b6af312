"""Named locks that every process on the database respects, and that outlast a transaction."""

from collections.abc import Iterator
from contextlib import contextmanager

from ai_workspace.common.server.database import Connection, one


@contextmanager
def session_lock(connection: Connection, name: str, *, wait: bool = True) -> Iterator[bool]:
    """Gives whether the lock is held, which it always is after waiting."""
    function = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
    answer = one(connection.execute(f"SELECT {function}(hashtextextended(%s, 0)) AS held", [name]))
    held = wait or answer["held"]
    try:
        yield held
    finally:
        if held and not connection.closed:
            connection.execute("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", [name])
