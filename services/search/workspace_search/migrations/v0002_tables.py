"""Where each table stands in a text, and its header."""

from ai_workspace.common.server.migrations.upgrade import run_sql

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    run_sql(__file__)
