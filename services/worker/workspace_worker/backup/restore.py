"""Puts a backup in the place of the database: `python -m workspace_worker.backup.restore [NAME]`.

It runs as the Postgres administrator, with the services stopped. The dump goes into a new database and the two then
swap names, so a dump that cannot be read changes nothing, and the database that was replaced can be had back.
"""

import sys
from datetime import UTC, datetime
from pathlib import Path

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.errors import ObjectInUse
from psycopg.sql import SQL, Identifier

from ai_workspace.api.errors import HubError, SetupError
from ai_workspace.common.server.database import Connection, connect
from workspace_worker.backup import carrying, contents
from workspace_worker.backup.folder import backups_in
from workspace_worker.backup.programs import run_program
from workspace_worker.settings import WorkerSettings

_IN_USE = "The services are still using the database, so nothing was changed. Stop them first."


def restore(settings: WorkerSettings, dump: Path) -> tuple[str, list[str]]:
    """Returns the name that the replaced database has now, and what could not be carried over from it."""
    address, password = conninfo_to_dict(settings.database_url), settings.secret("admin_password")
    database = str(address["dbname"])
    draft, replaced = f"{database}_restoring", f"{database}_replaced_{datetime.now(UTC):%Y%m%d_%H%M%S}"
    admin = make_conninfo(settings.database_url, user=address.get("user", "postgres"))
    with connect(make_conninfo(admin, dbname="postgres", password=password), wait_seconds=60) as connection:
        users = "SELECT FROM pg_stat_activity WHERE datname = %s AND backend_type = 'client backend'"
        if connection.execute(users, [database]).rowcount:
            raise SetupError(_IN_USE)
        _run(connection, "DROP DATABASE IF EXISTS {} (FORCE)", draft)
        _run(connection, "CREATE DATABASE {} TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'", draft)
        try:
            into = make_conninfo(admin, dbname=draft)
            options = ("--single-transaction", "--no-password", f"--dbname={into}", str(dump.absolute()))
            run_program(settings.postgres_programs, "pg_restore", *options, password=password)
            with connect(make_conninfo(into, password=password)) as restored:
                if not restored.execute("SELECT WHERE to_regclass('memory.events') IS NOT NULL").rowcount:
                    raise HubError("It is a dump of some other database.")
                if restored.execute("SELECT WHERE to_regclass('search.index_state') IS NOT NULL").rowcount:
                    # Meilisearch has moved on since the dump. Search rebuilds an index that is of another epoch.
                    restored.execute("UPDATE search.index_state SET epoch = DEFAULT")
                unread = _carry_over(make_conninfo(admin, password=password), restored)
                restored.execute("ANALYZE")
            with connection.transaction():
                _run(connection, "ALTER DATABASE {} RENAME TO {}", database, replaced)
                _run(connection, "ALTER DATABASE {} RENAME TO {}", draft, database)
        except ObjectInUse:
            raise SetupError(_IN_USE) from None
        except HubError as error:
            raise SetupError(f"The backup could not be restored, and nothing was changed. {error.message}") from None
        finally:
            _run(connection, "DROP DATABASE IF EXISTS {} (FORCE)", draft)
    return replaced, unread


def _carry_over(replaced_conninfo: str, restored: Connection) -> list[str]:
    """A damaged database is the usual reason for a restore, so a part that cannot be read does not stop it."""
    unread = []
    for name, carry in carrying.PARTS.items():
        try:
            with connect(replaced_conninfo) as replaced, restored.transaction():
                carry(replaced, restored)
        except psycopg.Error:
            unread.append(name)
    return unread


def _run(connection: Connection, statement: str, *names: str) -> None:
    connection.execute(SQL(statement).format(*map(Identifier, names)))


def _chosen(settings: WorkerSettings, name: str) -> Path:
    dump = contents.latest(settings) if name == "latest" else settings.backups / name
    if dump is None or not dump.is_file():
        listed = "\n".join(backup.name for backup in backups_in(settings.backups)) or "none"
        advice = "Name a backup, or say latest." if dump else "No backup holds anything, so nothing was changed."
        raise SetupError(f"{advice} The backups folder has:\n{listed}")
    return dump


def main(name: str = "") -> None:
    try:
        settings = WorkerSettings.load()
        dump = _chosen(settings, name)
        replaced, unread = restore(settings, dump)
    except HubError as error:
        sys.exit(error.message)
    print(f"Restored {dump.name}. The database that it replaced is kept as {replaced}. Start the stack again.")
    if unread:
        print(f"That database is damaged, so these are as the backup had them: {', '.join(unread)}. Check them.")


if __name__ == "__main__":
    main(*sys.argv[1:2])
