from datetime import datetime
from typing import Any, LiteralString

from psycopg.types.json import Jsonb
from pydantic import BaseModel

from ai_workspace.api.causes import code_of
from ai_workspace.api.errors import NotFound
from ai_workspace.api.jobs import JobKind, JobState, JobView, ListJobs
from ai_workspace.common.server.database import Connection, one
from workspace_files.disk.change import Change

_STATES = {"active": ["queued", "running"], "finished": ["done", "failed", "declined", "cancelled"]}
_PENDING = "It waits for the owner, who approves it on the dashboard or with `ai-workspace jobs approve`."


class Draft(BaseModel):
    project_id: str
    task_id: str | None = None
    by: str
    request_id: str
    fingerprint: str
    kind: JobKind
    path: str | None = None
    destination: str | None = None
    command: str | None = None
    confined: bool | None = None
    restores: str | None = None
    change: Change | None = None


class Job(Draft):
    id: str
    project: str
    state: JobState
    automatic: bool
    folders: list[str]
    output: str
    exit_code: int | None
    message: str
    cleared: bool
    created_at: datetime
    finished_at: datetime | None

    @property
    def undoable(self) -> bool:
        return self.state == "done" and self.change is not None and not self.cleared

    def view(self, **changed: Any) -> JobView:
        result_hash = self.change.after if self.change and self.state == "done" else None
        message = _PENDING if self.state == "pending" else self.message
        derived = {"result_hash": result_hash, "undoable": self.undoable, "message": message, "cause": code_of(message)}
        return JobView(**dict(self) | derived | changed)


def select(connection: Connection, where: LiteralString, *values: object) -> list[Job]:
    statement = f"SELECT *, (SELECT name FROM projects WHERE id = project_id) AS project FROM jobs WHERE {where}"
    return [Job(**row) for row in connection.execute(statement, values)]


def get(connection: Connection, job_id: str) -> Job:
    for job in select(connection, "id = %s", job_id):
        return job
    raise NotFound("There is no such job.", field="jobId")


def requested(connection: Connection, by: str, request_id: str) -> Job | None:
    return next(iter(select(connection, "by = %s AND request_id = %s", by, request_id)), None)


def unfinished(connection: Connection, project_id: str | None = None) -> list[Job]:
    """Oldest first."""
    where = "finished_at IS NULL AND project_id = coalesce(%s, project_id) ORDER BY created_at"
    return select(connection, where, project_id)


def listed(connection: Connection, wanted: ListJobs) -> tuple[list[Job], int]:
    states = _STATES.get(wanted.state, [wanted.state]) if wanted.state else None
    where = "NOT cleared AND project_id = coalesce(%s, project_id) AND coalesce(state = ANY(%s), true)"
    total = one(connection.execute(f"SELECT count(*) FROM jobs WHERE {where}", [wanted.project_id, states]))["count"]
    page = f"{where} ORDER BY created_at DESC OFFSET %s LIMIT %s"
    return select(connection, page, wanted.project_id, states, wanted.offset, wanted.limit), total


def insert(connection: Connection, draft: Draft, state: JobState, *, automatic: bool) -> str:
    change = draft.change
    values = {"change": change and Jsonb(change.model_dump()), "contents": change.contents if change else []}
    inserted = connection.execute(
        """INSERT INTO jobs (project_id, task_id, by, request_id, fingerprint, kind, state, automatic, path,
                             destination, command, confined, restores, change, contents)
           VALUES (%(project_id)s, %(task_id)s, %(by)s, %(request_id)s, %(fingerprint)s, %(kind)s, %(state)s,
                   %(automatic)s, %(path)s, %(destination)s, %(command)s, %(confined)s, %(restores)s, %(change)s,
                   %(contents)s) RETURNING id""",
        dict(draft) | values | {"state": state, "automatic": automatic},
    )
    return str(one(inserted)["id"])


def advance(connection: Connection, job_id: str, state: JobState) -> None:
    connection.execute("UPDATE jobs SET state = %s WHERE id = %s", [state, job_id])


def note_folders(connection: Connection, job_id: str, folders: list[str]) -> None:
    connection.execute("UPDATE jobs SET folders = %s WHERE id = %s", [folders, job_id])


def finish(
    connection: Connection,
    job_id: str,
    state: JobState,
    message: str = "",
    output: str = "",
    exit_code: int | None = None,
) -> None:
    connection.execute(
        """UPDATE jobs SET state = %s, message = %s, output = %s, exit_code = %s, finished_at = clock_timestamp()
           WHERE id = %s AND finished_at IS NULL""",
        [state, message, output, exit_code, job_id],
    )


def clear(connection: Connection, where: LiteralString, *values: object) -> int:
    return connection.execute(
        f"""UPDATE jobs SET cleared = true, command = NULL, output = '', contents = '{{}}'
            WHERE finished_at IS NOT NULL AND NOT cleared AND {where}""",
        values,
    ).rowcount


def clear_past(connection: Connection, days: int, max_bytes: int) -> int:
    """Changes that were never made go first, and then the oldest. The newest one stays whatever its size.

    A content counts once, for the job that would keep it longest.
    """
    return clear(
        connection,
        """(finished_at < now() - make_interval(days => %s) OR id IN (
            WITH ranked AS (
                SELECT id, contents, row_number() OVER (ORDER BY state = 'done' DESC, finished_at DESC) AS rank
                FROM jobs WHERE finished_at IS NOT NULL AND contents <> '{}'
            ), counted AS (
                SELECT hash, min(rank) AS rank FROM ranked, unnest(contents) AS hash GROUP BY hash
            ), sized AS (
                SELECT rank, sum(length(content)) OVER (ORDER BY rank) AS bytes FROM counted JOIN journal USING (hash)
            ) SELECT id FROM ranked WHERE rank > 1 AND rank >= (SELECT min(rank) FROM sized WHERE bytes > %s)))""",
        days,
        max_bytes,
    )
