"""Forward-only migrations. A service keeps `vNNNN_name.sql` files, each beside a short Alembic revision."""

import subprocess
import sys
from pathlib import Path

from ai_workspace.api.errors import SetupError
from ai_workspace.common.server.database import connect, one


def migrate(conninfo: str, folder: Path) -> None:
    """Waits for Postgres and brings the role's schema up to date. Safe to run from several replicas at once."""
    known = sorted(path.name[1:5] for path in folder.glob("v*.sql"))
    with connect(conninfo, wait_seconds=60) as connection:
        is_new = one(connection.execute("SELECT to_regclass('alembic_version') IS NULL AS is_new"))["is_new"]
        row = None if is_new else connection.execute("SELECT version_num FROM alembic_version").fetchone()
    current = row["version_num"] if row else None
    if current == known[-1]:
        return
    if current is not None and current not in known:
        raise SetupError(
            f"The database is at schema version {current}, and this release knows only up to {known[-1]}. "
            "Run the newer release again, or restore a backup made with this one."
        )
    # In a child process, so that the service does not carry SQLAlchemy for the rest of its life.
    child = [sys.executable, "-m", "ai_workspace.common.server.migrations.upgrade", str(folder)]
    if subprocess.run(child, input=conninfo, text=True, check=False).returncode:
        raise SetupError("A migration failed and was rolled back. The lines above say why.")
