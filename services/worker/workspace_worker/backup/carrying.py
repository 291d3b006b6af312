"""Carries what the owner took back over from the database that a restore replaces, so that no restore undoes it.

Either database may be of an earlier release, so rows travel as JSON, and fill the columns that both have.
"""

from collections.abc import Callable, Mapping
from typing import Any

from psycopg.sql import SQL, Identifier
from psycopg.types.json import Jsonb

from ai_workspace.common.server.database import Connection, one

Row = dict[str, Any]


def revocations(replaced: Connection, restored: Connection) -> None:
    if not _exists(restored, "gateway.tokens"):
        return
    restored.execute("DELETE FROM gateway.sessions; DELETE FROM gateway.oauth_codes")
    # Also those that this dump does not know, for the sake of a later restore of one that does.
    revoked = _rows(replaced, "gateway.tokens", "revoked_at IS NOT NULL")
    _insert(restored, "gateway.tokens", revoked, "(id) DO UPDATE SET revoked_at = excluded.revoked_at")
    # The dump's refresh tokens have been spent since, and the clients hold their successors.
    grants = {row["token_id"] for row in _rows(replaced, "gateway.oauth_grants")}
    grants &= {row["token_id"] for row in _rows(restored, "gateway.oauth_grants")}
    restored.execute("DELETE FROM gateway.oauth_tokens WHERE token_id = ANY(%s)", [list(grants)])
    tokens = [row for row in _rows(replaced, "gateway.oauth_tokens") if row["token_id"] in grants]
    _insert(restored, "gateway.oauth_tokens", [row for row in tokens if not (row.get("spent") or row.get("spent_at"))])


def forgetting(replaced: Connection, restored: Connection) -> None:
    """Memory applies these when it starts: only it knows what a tombstone erases."""
    owner = one(
        restored.execute("SELECT tableowner FROM pg_tables WHERE schemaname = 'memory' AND tablename = 'events'")
    )
    restored.execute("CREATE TABLE IF NOT EXISTS memory.carried_over (source text NOT NULL, content jsonb NOT NULL)")
    restored.execute(SQL("ALTER TABLE memory.carried_over OWNER TO {}").format(Identifier(owner["tableowner"])))
    # These are left when memory has not started since the restore before.
    rows = _rows(replaced, "memory.carried_over")
    for table, where in (("events", "type = 'forget'"), ("deleted_messages", "true")):
        rows += [{"source": table, "content": row} for row in _rows(replaced, f"memory.{table}", where)]
    _insert(restored, "memory.carried_over", rows)


def file_grants(replaced: Connection, restored: Connection) -> None:
    """A project keeps only what both databases grant. An approved job may have run since, and must not run twice."""
    if not _exists(restored, "files.projects"):
        return
    restored.execute(
        """UPDATE files.jobs SET state = 'cancelled', finished_at = now(), message = 'A backup was restored.'
           WHERE state = 'queued'"""
    )
    if not _is_continuation(replaced, restored):
        return
    restored.execute(
        """UPDATE files.projects AS old SET writable = old.writable AND new.writable,
               connected = old.connected AND new.connected,
               approval_mode = CASE old.approval_mode WHEN new.approval_mode THEN old.approval_mode ELSE 'review' END,
               approved_folders = ARRAY(
                   SELECT unnest(old.approved_folders) INTERSECT SELECT unnest(new.approved_folders))
           FROM jsonb_populate_recordset(null::files.projects, %s) AS new WHERE new.id = old.id""",
        [Jsonb(_rows(replaced, "files.projects"))],
    )
    if _rows(replaced, "files.pause", "paused"):
        restored.execute("UPDATE files.pause SET paused = true")


def git_remote(replaced: Connection, restored: Connection) -> None:
    """Nothing is pushed to a remote that the owner has left."""
    if _exists(restored, "worker.binding") and _is_continuation(replaced, restored):
        bound = _rows(replaced, "worker.binding")
        restored.execute("DELETE FROM worker.binding WHERE remote <> ALL(%s)", [[row["remote"] for row in bound]])
        # Without how far the exchange had come, which is another matter for the dump's events.
        unread: list[Row] = [
            {name: row[name] for name in ("id", "remote", "confirmed") if name in row} for row in bound
        ]
        _insert(restored, "worker.binding", unread)


PARTS: Mapping[str, Callable[[Connection, Connection], None]] = {
    "revoked tokens": revocations,
    "what was forgotten": forgetting,
    "withdrawn grants to projects": file_grants,
    "the Git remote": git_remote,
}


def _is_continuation(replaced: Connection, restored: Connection) -> bool:
    """False for a new server's database, which lacks a grant or a remote only because it never had one."""
    for table in ("gateway.tokens", "memory.events"):
        if _exists(replaced, table) and _exists(restored, table):
            sample = [row["id"] for row in restored.execute(SQL("SELECT id FROM {} LIMIT 100").format(_name(table)))]
            if replaced.execute(SQL("SELECT FROM {} WHERE id = ANY(%s)").format(_name(table)), [sample]).rowcount:
                return True
    return False


def _rows(connection: Connection, table: str, where: str = "true") -> list[Row]:
    if not _exists(connection, table):
        return []
    statement = SQL("SELECT to_jsonb(each) AS whole FROM {} AS each WHERE {}").format(_name(table), SQL(where))
    return [row["whole"] for row in connection.execute(statement)]


def _insert(connection: Connection, table: str, rows: list[Row], on_conflict: str = "DO NOTHING") -> None:
    if rows:
        known = connection.execute(SQL("SELECT * FROM {} LIMIT 0").format(_name(table))).description or ()
        columns = SQL(", ").join(Identifier(column.name) for column in known if column.name in rows[0])
        statement = SQL("INSERT INTO {0} ({1}) SELECT {1} FROM jsonb_populate_recordset(null::{0}, %s) ON CONFLICT {2}")
        connection.execute(statement.format(_name(table), columns, SQL(on_conflict)), [Jsonb(rows)])


def _exists(connection: Connection, table: str) -> bool:
    return bool(one(connection.execute("SELECT to_regclass(%s) AS found", [table]))["found"])


def _name(table: str) -> Identifier:
    return Identifier(*table.split("."))
