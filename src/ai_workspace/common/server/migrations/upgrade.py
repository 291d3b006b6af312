"""Runs Alembic on the revisions in a folder. The connection string comes on standard input, as it holds a password."""

import sys
from pathlib import Path

import psycopg
import sqlalchemy
from alembic import command, op
from alembic.config import Config


def run_sql(revision_file: str) -> None:
    """Runs the SQL file beside a revision through psycopg itself, so that `%` and `:` mean what they do in SQL."""
    connection = op.get_bind().connection.driver_connection
    assert connection is not None
    connection.execute(Path(revision_file).with_suffix(".sql").read_text(encoding="utf-8"))


def upgrade(conninfo: str, folder: str) -> None:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", folder.replace("%", "%%"))
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(conninfo))
    with engine.begin() as connection:
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('migrate ' || current_schema()))")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


if __name__ == "__main__":
    upgrade(sys.stdin.read(), sys.argv[1])
