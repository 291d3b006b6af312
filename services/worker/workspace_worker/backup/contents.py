"""Whether a database or a dump holds anything. A new server's holds nothing, and must not pass for the latest."""

import subprocess
from contextlib import suppress
from pathlib import Path

from psycopg.conninfo import make_conninfo
from psycopg.errors import OperationalError
from psycopg.sql import SQL, Identifier

from ai_workspace.common.server.database import Connection, connect, role_name
from workspace_worker.backup.folder import backups_in
from workspace_worker.backup.programs import program
from workspace_worker.settings import WorkerSettings

_MEMORY = (("memory", "events"), ("memory", "chats"))
# A server that only searches documents, or changes files, has these to lose.
_SET_UP = (("gateway", "tokens"), ("files", "jobs"))


def backup_conninfo(settings: WorkerSettings) -> str:
    return make_conninfo(settings.database_url, user=role_name(settings.database_url, "backup"))


def database_is_empty(settings: WorkerSettings) -> bool:
    """False when that cannot be told: the backup is then tried, and says what is wrong."""
    conninfo = make_conninfo(backup_conninfo(settings), password=settings.secret("backup_password"))
    with suppress(OperationalError), connect(conninfo) as connection:
        return not any(_has_rows(connection, *table) for table in (*_MEMORY, *_SET_UP))
    return False


def _has_rows(connection: Connection, schema: str, table: str) -> bool:
    """A service that never ran has no tables. Reading one would make Postgres log an error at every tick."""
    exists = "SELECT FROM pg_tables WHERE schemaname = %s AND tablename = %s"
    if not connection.execute(exists, [schema, table]).rowcount:
        return False
    return bool(connection.execute(SQL("SELECT FROM {} LIMIT 1").format(Identifier(schema, table))).rowcount)


def latest(settings: WorkerSettings) -> Path | None:
    """The newest dump that holds memory. If none does, the newest that holds anything."""
    dumps = [settings.backups / backup.name for backup in backups_in(settings.backups)]
    fitting = (
        dump
        for tables in (_MEMORY, _SET_UP)
        for dump in dumps
        if any(_may_hold(settings, dump, *each) for each in tables)
    )
    return next(fitting, None)


def _may_hold(settings: WorkerSettings, dump: Path, schema: str, table: str) -> bool:
    """A dump that cannot be read may. Restoring it then says what is wrong, and no older one is taken unasked."""
    options = ("--data-only", f"--schema={schema}", f"--table={table}", "--file=-", str(dump))
    command = [program(settings.postgres_programs, "pg_restore"), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reading:
        assert reading.stdout
        for line in reading.stdout:
            if line.startswith(b"COPY ") and reading.stdout.readline() != b"\\.\n":
                reading.kill()
                return True
    return reading.returncode != 0
