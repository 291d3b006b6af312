"""The work queue. It lives in Postgres, so neither a wiped Redis nor a killed indexer loses a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from psycopg.rows import class_row

from ai_workspace.common.server.database import Connection, one

Step = Literal["extract", "ocr", "publish"]

# The key of a job that only makes its step run once more.
NO_FILE = 0

ON_REQUEUE = """ON CONFLICT (file_key, step) DO UPDATE SET revision = jobs.revision + 1, deaths = 0,
    queued_at = least(jobs.queued_at, excluded.queued_at)"""
_UNCLAIMED = "(claimed_by IS NULL OR claimed_by NOT IN (SELECT id FROM live_indexers))"


@dataclass(frozen=True)
class Job:
    file_key: int
    step: Step
    deaths: int
    seconds_waiting: float


def enqueue(connection: Connection, step: Step, keys: Sequence[int], queued_at: datetime | None = None) -> None:
    if keys:
        connection.execute(
            f"""INSERT INTO jobs (file_key, step, queued_at)
                SELECT key, %s, coalesce(%s, now()) FROM unnest(%s::bigint[]) AS key {ON_REQUEUE}""",
            [step, queued_at, list(keys)],
        )


def run_again(connection: Connection, step: Step, seconds: float) -> None:
    connection.execute(
        f"""INSERT INTO jobs (file_key, step, queued_at, not_before)
            VALUES ({NO_FILE}, %s, now(), now() + %s * interval '1 second') {ON_REQUEUE}""",
        [step, seconds],
    )


def claim(connection: Connection, step: Step, indexer: str) -> Job | None:
    query = f"""
        UPDATE jobs SET claimed_by = %(indexer)s, deaths = deaths + (claimed_by IS NOT NULL)::int
        WHERE step = %(step)s AND file_key = (
            SELECT file_key FROM jobs WHERE step = %(step)s AND not_before <= now() AND {_UNCLAIMED}
            ORDER BY not_before LIMIT 1 FOR UPDATE SKIP LOCKED
        )
        RETURNING file_key, step, deaths, extract(epoch FROM now() - queued_at)::float AS seconds_waiting"""
    return connection.cursor(row_factory=class_row(Job)).execute(query, {"step": step, "indexer": indexer}).fetchone()


def release(connection: Connection, job: Job, *, seconds: float = 0, failed: bool = False) -> None:
    connection.execute(
        """UPDATE jobs SET claimed_by = NULL, not_before = now() + %s * interval '1 second', deaths = deaths + %s
           WHERE file_key = %s AND step = %s""",
        [seconds, int(failed), job.file_key, job.step],
    )


def release_all(connection: Connection, indexer: str) -> None:
    connection.execute("UPDATE jobs SET claimed_by = NULL WHERE claimed_by = %s", [indexer])


def finish_extraction(connection: Connection, file_key: int) -> datetime | None:
    """Returns when the oldest of the file's jobs was queued, for the next step to inherit."""
    rows = connection.execute(
        "DELETE FROM jobs WHERE file_key = %s AND step <> 'publish' RETURNING queued_at", [file_key]
    )
    return min((row["queued_at"] for row in rows), default=None)


def seconds_until_due(connection: Connection) -> dict[str, float]:
    """For each step that has work which no indexer holds. Embedding has a queue of its own, by text."""
    rows = connection.execute(
        f"""SELECT name, greatest(extract(epoch FROM not_before - now())::float, 0) AS seconds
            FROM unnest(ARRAY['extract', 'ocr', 'publish']) AS name, LATERAL (
                SELECT not_before FROM jobs WHERE step = name AND {_UNCLAIMED} ORDER BY not_before LIMIT 1) AS first
            UNION ALL SELECT 'embed', 0 WHERE EXISTS (SELECT FROM passage_changes)"""
    )
    return {row["name"]: row["seconds"] for row in rows}


def is_due(connection: Connection, step: Step) -> bool:
    return seconds_until_due(connection).get(step) == 0


def any_left(connection: Connection, step: Step) -> bool:
    query = f"SELECT FROM jobs WHERE step = %s AND file_key <> {NO_FILE} LIMIT 1"
    return bool(connection.execute(query, [step]).rowcount)


def any_unhashed(connection: Connection) -> bool:
    """Whether a new file waits for its first reading, or is in the middle of it."""
    query = "SELECT FROM jobs JOIN files ON key = file_key WHERE step = 'extract' AND sha256 IS NULL LIMIT 1"
    return bool(connection.execute(query).rowcount)


def count(connection: Connection, step: Step) -> int:
    return int(one(connection.execute("SELECT count(*) FROM jobs WHERE step = %s", [step]))["count"])


def pending_files(connection: Connection, queued_by: datetime | None = None) -> int:
    query = f"""SELECT count(DISTINCT file_key) FROM jobs
                WHERE queued_at <= coalesce(%s::timestamptz, 'infinity') AND file_key <> {NO_FILE}"""
    return int(one(connection.execute(query, [queued_by]))["count"])


def is_queued(connection: Connection, file_key: int, step: Step | None = None) -> bool:
    query = "SELECT FROM jobs WHERE file_key = %s AND step = coalesce(%s, step)"
    return bool(connection.execute(query, [file_key, step]).rowcount)
