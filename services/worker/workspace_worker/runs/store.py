import secrets
from collections.abc import Mapping

from psycopg.types.json import Jsonb

from ai_workspace.api.errors import NotFound
from ai_workspace.api.runs import ListRuns, Run, RunKind, RunReply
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


def next_of_each_kind(connection: Connection, kind: RunKind | None) -> list[Run]:
    rows = connection.execute(
        """SELECT DISTINCT ON (kind) * FROM runs WHERE finished_at IS NULL AND kind = coalesce(%s, kind)
           ORDER BY kind, queued_at""",
        [kind],
    )
    return [Run(**row) for row in rows]


def begin(connection: Connection, kind: RunKind, run_id: str) -> int:
    """Which attempt this is, or 0 if the run has ended. The connection keeps other workers from runs of this kind."""
    connection.execute("SELECT pg_advisory_lock(hashtext('run ' || %s))", [kind])
    row = connection.execute(
        """UPDATE runs SET state = 'running', started_at = now(), attempts = attempts + 1
           WHERE id = %s AND finished_at IS NULL RETURNING attempts""",
        [run_id],
    ).fetchone()
    return row["attempts"] if row else 0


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
