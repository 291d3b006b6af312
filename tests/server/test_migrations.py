import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

import workspace_memory
from ai_workspace.api.errors import SetupError
from ai_workspace.common.server.database import role_name
from ai_workspace.common.server.migrations import migrate
from ai_workspace.common.server.provision import provision, remove
from tests.support.hub import fresh

FIRST = Path(workspace_memory.__file__).with_name("migrations") / "v0001_ledger"


@pytest.fixture
def conninfo(hub):
    """Memory's role in an empty database."""
    url = urlsplit(hub.stack.layout.url("postgres"))._replace(path=f"/{fresh('d')}").geturl()
    password = (hub.stack.home.secrets / "postgres/postgres_password").read_text()
    provision(url, password, {"memory": "secret"}, "unused")
    yield make_conninfo(url, user=role_name(url, "memory"), password="secret")
    remove(make_conninfo(url, password=password))


def release(folder, second_migration=None):
    folder.mkdir()
    for suffix in (".py", ".sql"):
        shutil.copy(FIRST.with_suffix(suffix), folder)
    if second_migration:
        stub = FIRST.with_suffix(".py").read_text().replace('"0001"', '"0002"').replace("= None", '= "0001"')
        (folder / "v0002_more.py").write_text(stub)
        (folder / "v0002_more.sql").write_text(second_migration)
    return folder


def test_replicas_migrate_together_and_older_code_then_refuses(conninfo, tmp_path):
    newer = release(tmp_path / "100% new", "CREATE TABLE more (note text DEFAULT '5% :x')")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(migrate, [conninfo] * 2, [newer] * 2))
    with pytest.raises(SetupError, match="schema version 0002"):
        migrate(conninfo, release(tmp_path / "old"))


def test_a_failed_migration_leaves_nothing(conninfo, tmp_path):
    with pytest.raises(SetupError, match="rolled back"):
        migrate(conninfo, release(tmp_path / "broken", "CREATE TABLE more (); SELECT 1 / 0"))
    with psycopg.connect(conninfo) as connection:
        assert connection.execute("SELECT FROM pg_tables WHERE schemaname = 'memory'").rowcount == 0
