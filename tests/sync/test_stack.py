"""Sync, backups and alerts as the owner meets them: on a whole stack, through the API and the command line."""

import json
import os
import shutil
import signal
from contextlib import ExitStack
from threading import Event

import psycopg
import pytest

from ai_workspace.cli.local.home import Home
from ai_workspace.cli.local.programs import PROGRAMS
from ai_workspace.cli.local.stack import Stack
from ai_workspace.common.server.database import connect, role_name
from tests.memory.support import briefing, recall, remember, revise, save, texts
from tests.support.hub import Hub, eventually, fresh
from tests.support.stacks import admin_conninfo, running_hub
from tests.sync.outside import TOKEN, running_outside
from tests.sync.servers import Remote
from tests.transfer.test_history import conversation
from workspace_worker.runs.idleness import tick_has_work
from workspace_worker.settings import WorkerSettings


class Site:
    """A home server that can be stopped and started, with what is outside it."""

    def __init__(self, folder, outside):
        self.folder, self.outside, self.running = folder, outside, ExitStack()
        self.documents, self.backups, self.home = folder / "documents", folder / "backups", Home(folder / "home")
        self.documents.mkdir()
        (self.documents / "quotation.txt").write_text("The quotation comes to 4,200 euros.")
        self.settings = {f"AIW_{name.upper()}": value for name, value in outside.settings.items()} | {
            "AIW_PORT": "0",
            "AIW_DOCUMENTS": str(self.documents),
            "AIW_BACKUPS": str(self.backups),
            "AIW_ALERT_WEBHOOK": f"{outside.url}/webhook",
            "AIW_TICK_SECONDS": "86400",
            "AIW_COLD": "true",
        }

    def start(self):
        programs = [name for name in PROGRAMS if name != "flower"]
        self.hub = Hub(self.running.enter_context(Stack(self.home, self.settings, programs)))

    def attempt(self, kind):
        run = self.hub.api("POST", "/runs", {"kind": kind})
        return eventually(lambda: (now := self.hub.api("GET", f"/runs/{run['id']}"))["finished_at"] and now)

    def warnings(self, word):
        return [warning for warning in self.hub.api("GET", "/health")["warnings"] if word in warning]

    def notices(self, subject):
        return [notice for notice in self.outside.notices if notice["subject"] == subject]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with running_outside(folder) as outside:
        site = Site(folder, outside)
        with site.running:
            site.start()
            site.hub.finish("backup")
            site.empty_dump = next(site.backups.iterdir()).rename(folder / "empty.dump")
            yield site


@pytest.fixture
def bound(site, request):
    name = f"owner/{request.node.name}"
    remote = Remote(site.folder / f"{name}.git")
    site.hub.api("PUT", "/sync", {"github": name, "token": TOKEN})
    yield remote
    site.hub.api("DELETE", "/sync")


def test_only_an_admin_binds_and_another_host_needs_confirming(site):
    hub, agent = site.hub, site.hub.agent()
    for method, path in [
        *((m, "/sync") for m in ("GET", "PUT", "DELETE")),
        ("POST", "/sync/resolve"),
        ("GET", "/backups"),
    ]:
        assert agent.request(method, path).status_code == 403
    assert hub.request("PUT", "/sync", {"remote": str(site.folder / "any.git")}).json()["field"] == "confirm_private"
    assert (
        hub.api("GET", "/sync")["state"]
        == agent.tool("workspace_health")["facts"]["worker"]["publication"]
        == "not_configured"
    )
    assert "bind-github" in site.attempt("sync")["error"]
    assert not site.warnings("sync")


def test_the_command_line_binds_and_a_tick_syncs(site):
    hub, remote = site.hub, Remote(site.folder / "owner" / "memory.git")
    assert hub.cli("bind-github", "owner/memory", "--token", stdin=f"{TOKEN}\r\n").returncode == 0
    assert "publi" not in json.dumps(remember(hub, "atlas", decisions=["Use PostgreSQL"]))
    hub.finish("tick")
    eventually(lambda: hub.api("GET", "/sync")["state"] == "verified")
    assert hub.api("GET", "/health")["facts"]["worker"]["publication_commit"] == remote.head

    remote.commit({"INDEX.md": "Edited", "inbox/odd.md": "No topic"})
    stopped = hub.cli("sync")
    assert stopped.returncode == 1
    assert "--resolve" in stopped.stderr
    assert len(site.warnings("ai-workspace sync --status")) == 2
    settled = hub.cli("sync", "--resolve")
    assert "Verified" in settled.stdout
    assert "Set aside inbox/odd.md" in settled.stdout
    assert not [log for log in site.home.logs.iterdir() if TOKEN in log.read_text()]
    assert hub.api("DELETE", "/sync")["state"] == "not_configured"
    assert [path.name for path in (site.home.path / "sync").iterdir() if path.name.startswith(("clone", "token"))] == []


def test_a_tick_is_needed_only_when_something_has_changed(site, bound):
    hub = site.hub
    program = json.loads((site.home.run / "worker.json").read_text())
    given = site.settings | program["environment"]
    names = {name: f"AIW_{name.upper()}" for name in WorkerSettings.model_fields}
    settings = WorkerSettings(**{name: given[key] for name, key in names.items() if given.get(key)})

    def has_work():
        with connect(settings.conninfo) as connection:
            return tick_has_work(settings, connection)

    remember(hub, "atlas", todo=["Fall silent"])
    assert has_work()
    for kind in ("backup", "tick", "sync"):
        hub.finish(kind)
    eventually(lambda: not has_work())
    bound.commit({"inbox/a.md": "# atlas\n## TODO\n- Wake up"})
    assert has_work()


def test_a_worker_killed_in_mid_push_finishes_the_run_when_it_is_back(site, bound):
    hub, killed = site.hub, Event()
    worker = hub.stack.supervisor.call("getProcessInfo", "worker")["pid"]

    def kill():
        site.outside.before_push = lambda: None
        os.kill(worker, signal.SIGKILL)
        killed.set()

    site.outside.before_push = kill
    remember(hub, "atlas", todo=["Outlive the worker"])
    run = hub.api("POST", "/runs", {"kind": "sync"})["id"]
    assert killed.wait(60)
    eventually(lambda: hub.request("GET", f"/runs/{run}").json().get("state") == "done")
    assert bound.holds("Outlive the worker")
    assert hub.api("GET", "/sync")["commit"] == bound.head


def test_a_sync_that_keeps_failing_gives_one_notice_for_each_incident(site, bound):
    away = bound.path.with_name("away")
    for incident in (1, 2):
        bound.path.rename(away)
        site.attempt("sync"), site.attempt("sync")
        assert not site.warnings("has been failing")
        site.outside.webhook_status = 500 if incident == 2 else 200
        site.attempt("sync"), site.attempt("sync")
        site.outside.webhook_status = 200
        site.attempt("sync")
        [warning] = site.warnings("sync")
        away.rename(bound.path)
        site.hub.finish("sync")
        assert len(site.notices("sync")) == incident
        assert not site.warnings("sync")
    assert site.notices("sync")[-1]["text"] == site.notices("sync")[-1]["content"] == f"AI Workspace Hub: {warning}"
    assert "owner/" not in str(site.outside.notices)


def test_failing_backups_and_an_offline_root_are_noticed(site):
    site.hub.finish("backup")
    site.hub.finish("index")
    moved = {folder: folder.rename(folder.with_suffix(".away")) for folder in (site.backups, site.documents)}
    site.backups.write_text("Not a folder")
    for kind in ("backup", "backup", "tick", "tick", "tick"):
        site.attempt(kind)
    eventually(lambda: len(site.notices("backup")) == len(site.notices("root")) == 1)
    assert "Cannot write to the backups folder" in site.attempt("backup")["error"]
    site.backups.unlink()
    for folder, away in moved.items():
        away.rename(folder)
    site.hub.finish("backup"), site.hub.finish("tick")
    assert not site.warnings("since")


def test_a_nearly_full_disk_is_noticed_and_a_tick_backs_up_once_there_is_something():
    with running_hub(("postgres", "redis", "memory", "worker", "gateway"), AIW_ALERT_FREE_MIB=str(2**40)) as hub:
        hub.api("POST", "/runs", {"kind": "tick"})
        eventually(lambda: "disk has been nearly full" in str(hub.api("GET", "/health")["warnings"]))
        eventually(lambda: hub.api("GET", "/runs", kind="tick")["results"][0]["finished_at"])
        assert hub.api("GET", "/runs", kind="backup")["results"] == []
        remember(hub, "atlas", todo=["Something"])
        hub.api("POST", "/runs", {"kind": "tick"})
        eventually(lambda: hub.api("GET", "/backups")["results"], 120)


def test_the_backup_role_cannot_write(site):
    url = site.hub.stack.layout.url("postgres")
    password = (site.home.secrets / "worker" / "backup_password").read_text()
    with psycopg.connect(url, user=role_name(url, "backup"), password=password, autocommit=True) as connection:
        connection.execute("SET default_transaction_read_only = off")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            connection.execute("DELETE FROM memory.events")


def test_backup_wipe_and_restore_gives_identical_recall(site):
    def answers(hub):
        asked = [
            recall(hub, query, depth=depth) for query in ("예산", "ledger") for depth in ("brief", "log", "digest")
        ]
        return [*asked, hub.tool("workspace_topics"), hub.tool("workspace_inbox")]

    def found(hub):
        return [result["id"] for result in hub.tool("search_local", query="quotation")["results"]]

    hub, agent = site.hub, site.hub.agent()
    hub.finish("index")
    [document] = found(hub)
    remember(hub, "예산", decisions=["Accept the quotation"], evidence=[document], todo=["Sign it", "Forget this one"])
    save(hub, "ledger", days_ago=9, context=["Never promoted, and so never in Git"])
    revise(hub, "forget", "예산", items=["Forget this one"])
    hub.tool("workspace_handoff", action="send", topic="예산", summary="Review the amounts")
    old = [site.backups / f"workspace-202001{day:02}T000000.000Z.dump" for day in range(1, 16)]
    site.backups.mkdir(exist_ok=True)
    for path in (*old, site.backups / "mine.dump"):
        path.write_text("Not a dump")
    listed = json.loads(hub.cli("backup", "--json").stdout)["results"]
    assert [path.exists() for path in (*old[:3], site.backups / "mine.dump")] == [False, False, True, True]
    before = answers(agent)
    assert "already running" in hub.cli("restore", "--backup", "latest", **site.settings).stderr

    site.running.close()
    shutil.rmtree(site.home.path)
    restored = hub.cli("restore", "--backup", "latest", **site.settings)
    assert listed[0]["name"] in restored.stdout, restored.stderr
    assert "nothing was changed" in hub.cli("restore", "--backup", "mine.dump", **site.settings).stderr
    site.start()

    assert answers(Hub(site.hub.stack, agent.token)) == before
    assert eventually(lambda: found(site.hub)) == [document]
    assert site.hub.finish("verify")["counts"]["topics_repaired"] == 0


def test_a_restore_undoes_no_revocation_and_no_forgetting(site):
    hub, topic, word, remote = site.hub, fresh(), fresh("w"), Remote(site.folder / "left.git")
    kept, revoked = hub.agent(), hub.api("POST", "/tokens", {"name": "lost", "scopes": ["memory:read"]})
    remember(hub, topic, decisions=[f"Pay {word}", "Keep this"])
    hub.api("POST", "/history", chat := conversation(topic, f"Said {word}"))
    hub.api("PUT", "/sync", {"remote": str(remote.path), "confirm_private": True})
    with psycopg.connect(admin_conninfo(hub.stack), autocommit=True) as database:
        database.execute(
            """SET search_path = gateway;
               INSERT INTO sessions (digest, expires_at) VALUES ('a', 'infinity');
               INSERT INTO tokens (id, digest, name, scopes, capabilities) VALUES ('g', 'g', 'app', '{}', '{}');
               INSERT INTO oauth_clients (id, name, redirect_uris) VALUES ('c', 'app', '{}');
               INSERT INTO oauth_grants (token_id, client_id, resource) VALUES ('g', 'c', '');
               INSERT INTO oauth_tokens (digest, token_id, kind, expires_at)
                   VALUES ('old', 'g', 'refresh', 'infinity')"""
        )
        hub.finish("backup")
        database.execute("UPDATE oauth_tokens SET digest = 'new'")
    hub.api("DELETE", f"/tokens/{revoked['id']}")
    revise(hub, "rename", topic, into=f"{topic} renamed")
    revise(hub, "forget", topic, items=[f"Pay {word}"])
    hub.api("DELETE", "/history", {"project": topic})
    hub.api("DELETE", "/sync")
    shutil.copy(site.empty_dump, site.backups / "workspace-29990101T000000.000Z.dump")

    site.running.close()
    restored = hub.cli("restore", "--backup", "latest", **site.settings)
    assert "Restored" in restored.stdout and "damaged" not in restored.stdout, restored.stderr
    (site.backups / "workspace-29990101T000000.000Z.dump").unlink()
    site.start()

    hub = site.hub
    assert Hub(hub.stack, revoked["token"]).request("GET", "/topics").status_code == 401
    assert texts(briefing(Hub(hub.stack, kept.token), topic), "decisions") == ["Keep this"]
    assert word not in str(hub.api("GET", "/export")) and recall(hub, word)["results"] == []
    assert hub.api("POST", "/history", chat)["deleted"] == 1
    assert hub.api("GET", "/sync")["state"] == "not_configured"
    with psycopg.connect(admin_conninfo(hub.stack)) as database:
        assert database.execute("SELECT digest FROM gateway.sessions").fetchall() == []
        assert database.execute("SELECT digest FROM gateway.oauth_tokens").fetchall() == [(b"new",)]
