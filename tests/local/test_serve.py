"""`ai-workspace serve`, as `make dev` runs it."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest

from ai_workspace.cli.local.home import Home
from ai_workspace.common.client import Client
from tests.memory.support import briefing, checkpoint, remember, texts
from tests.support.hub import eventually
from tests.support.stacks import MEMORY_ONLY, running_hub

COMMAND = [sys.executable, "-m", "ai_workspace", "serve"]


def environment(home, **settings):
    others = {name: value for name, value in os.environ.items() if not name.startswith("AIW_")}
    return others | {"AIW_HOME": str(home), "AIW_PORT": "0"} | settings


@contextmanager
def serving(home):
    """Yields the launcher and a client. Afterwards none of its processes may be left."""
    with subprocess.Popen(COMMAND, env=environment(home), stdout=subprocess.PIPE, text=True) as launcher:
        try:
            assert any(line.startswith("Ready") for line in launcher.stdout)
            family = psutil.Process(launcher.pid).children(recursive=True)
            found = Home(home)
            with Client(f"{found.running_url()}/api/v1", found.owner_token, unreachable="") as client:
                yield launcher, client
        finally:
            launcher.terminate()
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in family))


def refusal(home, **settings):
    result = subprocess.run(COMMAND, env=environment(home, **settings), capture_output=True, text=True, timeout=120)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    return result.stderr


@pytest.mark.timeout(600)
def test_memory_outlives_a_killed_launcher_and_a_killed_stack_in_a_home_with_an_awkward_name(tmp_path):
    home = tmp_path / "내 작업; 100% 'home'"
    with serving(home) as (launcher, client):
        client.post("/checkpoints", checkpoint("kept", todo=["Survive"]))
        token = Home(home).owner_token
        assert "already running" in refusal(home)
        launcher.kill()
    with serving(home) as (launcher, client):
        client.post("/checkpoints", checkpoint("kept", todo=["Again"]))
        everything = [psutil.Process(launcher.pid), *psutil.Process(launcher.pid).children(recursive=True)]
        # Stopped first, so that none sees another die and tidies up.
        for end in (psutil.Process.suspend, psutil.Process.kill):
            for process in everything:
                with suppress(psutil.NoSuchProcess):
                    end(process)
    with serving(home) as (launcher, client):
        assert texts(client.get("/recall", query="kept")["results"][0], "todo") == ["Again", "Survive"]
        assert Home(home).owner_token == token
    assert launcher.returncode == 0 and Home(home).running_url() is None


def test_a_taken_port_and_bad_settings_are_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "AIW_PORT" in refusal(tmp_path, AIW_PORT=str(taken.getsockname()[1]))
    assert "AIW_PORT" in refusal(tmp_path, AIW_PORT="http")
    assert "AIW_OWNER_TOKEN" in refusal(tmp_path, AIW_OWNER_TOKEN="two words")
    assert "time zone" in refusal(tmp_path, TZ="Seoul")


def test_a_named_postgres_is_used_and_left_as_it_was(hub):
    address = urlsplit(hub.stack.layout.url("postgres"))
    password = (hub.stack.home.secrets / "postgres/postgres_password").read_text()
    url = f"postgresql://{address.username or 'postgres'}:{password}@{address.hostname}:{address.port}/postgres"

    def contents():
        with psycopg.connect(url) as connection:
            return set(connection.execute("SELECT datname FROM pg_database UNION SELECT rolname FROM pg_roles"))

    before = contents()
    with running_hub(MEMORY_ONLY, AIW_POSTGRES_URL=url) as guest:
        remember(guest, "guest", todo=["Here"])
        assert briefing(guest, "guest") and contents() > before and "postgres" not in guest.stack.programs
    assert contents() == before


def test_a_wrong_password_for_a_named_postgres_is_named_as_the_cause(hub, tmp_path):
    address = urlsplit(hub.stack.layout.url("postgres"))
    url = f"postgresql://postgres:mistyped@{address.hostname}:{address.port}/postgres"
    message = refusal(tmp_path, AIW_POSTGRES_URL=url, AIW_MODEL="off")
    assert "password authentication failed" in message and "mistyped" not in message
