from ai_workspace.common.server.migrations.upgrade import run_sql

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    run_sql(__file__)
