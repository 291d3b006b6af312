import secrets
from collections.abc import Mapping

from psycopg.rows import DictRow
from psycopg.types.json import Jsonb

from ai_workspace.api.runs import ListRuns, Run, RunKind, RunReply
from ai_workspace.common.errors import NotFound
from ai_workspace.common.server.database import Connection, one

_KEPT_DAYS = 30


def enqueue(connection: Connection, kind: RunKind) -> RunReply:
    cursor = connection.execute(
        """INSERT INTO runs (id, kind) VALUES (%s, %s)
           ON CONFLICT (kind) WHERE state = 'queued' DO UPDATE SET kind = excluded.kind RETURNING *""",
        [secrets.token_hex(8), kind],
    )
    return RunReply(**one(cursor))


def get(connection: Connection, run_id: str) -> RunReply:
    row = connection.execute("SELECT * FROM runs WHERE id = %s", [run_id]).fetchone()
    if row is None:
        raise NotFound(f"No run has this id. Runs are kept for {_KEPT_DAYS} days.", field="run_id")
    return RunReply(**row)


def recent(connection: Connection, request: ListRuns) -> list[Run]:
    rows = connection.execute(
        "SELECT * FROM runs WHERE kind = coalesce(%s, kind) ORDER BY queued_at DESC LIMIT %s",
        [request.kind, request.limit],
    )
    return [Run(**row) for row in rows]


def last_finished(connection: Connection) -> list[Run]:
    rows = connection.execute(
        "SELECT DISTINCT ON (kind) * FROM runs WHERE finished_at IS NOT NULL ORDER BY kind, queued_at DESC"
    )
    return [Run(**row) for row in rows]


def try_lock(connection: Connection, kind: RunKind) -> bool:
    """The right to run this kind. It ends with the connection, so a killed worker gives it up."""
    return bool(one(connection.execute("SELECT pg_try_advisory_lock(hashtext('run ' || %s)) AS won", [kind]))["won"])


def unattended_kinds(connection: Connection) -> list[RunKind]:
    """Kinds with work left and no task at it: Redis lost the message, or a worker died."""
    rows = connection.execute(
        """SELECT kind FROM (SELECT kind FROM runs WHERE finished_at IS NULL GROUP BY kind
                             HAVING min(queued_at) < now() - interval '2 seconds' OFFSET 0) AS waiting
           WHERE pg_try_advisory_xact_lock(hashtext('run ' || kind))"""
    )
    return [row["kind"] for row in rows]


def start_next(connection: Connection, kind: RunKind) -> DictRow | None:
    """Call it with the lock held. A run found `running` then was interrupted, and is taken up again."""
    return connection.execute(
        """UPDATE runs SET state = 'running', started_at = now(), attempts = attempts + 1
           WHERE id = (SELECT id FROM runs WHERE kind = %s AND finished_at IS NULL ORDER BY queued_at LIMIT 1)
           RETURNING id, attempts""",
        [kind],
    ).fetchone()


def add_counts(connection: Connection, run_id: str, counts: Mapping[str, int]) -> None:
    connection.execute(
        "UPDATE runs SET counts = counts || %(counts)s WHERE id = %(id)s AND NOT counts @> %(counts)s",
        {"counts": Jsonb(counts), "id": run_id},
    )


def finish(connection: Connection, run_id: str, error: str | None) -> None:
    connection.execute(
        "UPDATE runs SET state = %s, error = %s, finished_at = now() WHERE id = %s",
        ["failed" if error else "done", error, run_id],
    )
    connection.execute("DELETE FROM runs WHERE finished_at < now() - make_interval(days => %s)", [_KEPT_DAYS])
