"""This code opens what each release stored, and offers what each offered."""

import copy
import json
import shutil

import psycopg
import pytest

from tests.memory.support import recall
from tests.support.hub import Hub, eventually
from tests.support.stacks import MEMORY_ONLY, admin_conninfo, running_hub
from tests.sync.servers import git
from tests.upgrades.interfaces import breaks, interfaces
from tests.upgrades.record import RELEASES
from tests.upgrades.site import events, known, serving, settings_for
from tests.upgrades.writes import DELETED_CHAT, NAMESAKE, known_of_what_0_2_0_added


@pytest.fixture(params=sorted(RELEASES.iterdir()), ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture
def stored(release):
    return json.loads((release / "stored.json").read_text())


def exported_events(release):
    lines = map(json.loads, (release / "export.jsonl").read_text().splitlines())
    return {line["event"]["id"]: line["event"] for line in lines if "event" in line}


def assert_holds_everything(hub, release, stored):
    expected = stored["refined"] | stored["unrefined"]
    assert known(hub, expected) == expected
    assert events(hub) == exported_events(release)
    if "since_0_2_0" in stored:
        assert known_of_what_0_2_0_added(hub) == stored["since_0_2_0"]
        assert hub.api("POST", "/history", DELETED_CHAT)["deleted"] == 1


def restore(hub, folder):
    restored = hub.cli("restore", "--backup", "database.dump", AIW_HOME=str(folder / "home"), **settings_for(folder))
    assert restored.returncode == 0 and "damaged" not in restored.stdout, restored.stderr


def test_its_database(hub, release, stored, tmp_path):
    for name in ("documents", "projects"):
        shutil.copytree(release / name, tmp_path / name)
    (tmp_path / "backups").mkdir()
    shutil.copy(release / "database.dump", tmp_path / "backups")
    restore(hub, tmp_path)
    with serving(tmp_path) as owner:
        agent = Hub(owner.stack, stored["token"])
        assert_holds_everything(owner, release, stored)
        if "since_0_2_0" in stored:
            assert agent.api("POST", "/checkouts/topic", NAMESAKE)["taken"] == "storefront"
        retried = {
            "topic": "제안",
            "done": ["Call back"],
            "status": ["Sent"],
            "context": ["Wrong"],
            "request_id": "kept",
        }
        assert not agent.tool("workspace_remember", **retried)["changed"]
        assert recall(owner, "배포 금요일")["layer"] == "cold"
        [hit] = eventually(lambda: agent.attempt("search_local", query="2200000").get("results"))
        assert hit["id"] == stored["document"]
        assert owner.api("POST", f"/jobs/{stored['job']}/undo")["state"] == "done"
        assert (tmp_path / "projects/website/plan.md").read_text() == "alpha beta beta\n"
        assert owner.finish("verify")["counts"]["topics_repaired"] == 0

        for token in owner.api("GET", "/tokens")["results"]:
            owner.api("DELETE", f"/tokens/{token['id']}")
        owner.tool("workspace_revise", action="forget", topic="제안")
        owner.api("DELETE", "/history", {"everything": True})
        [project] = owner.api("GET", "/projects")["results"]
        owner.api("PATCH", f"/projects/{project['id']}", {"approvedFolders": []})
    restore(hub, tmp_path)
    with serving(tmp_path, MEMORY_ONLY) as owner, psycopg.connect(admin_conninfo(owner.stack)) as database:
        assert Hub(owner.stack, stored["token"]).request("GET", "/topics").status_code == 401
        assert "제안" not in [each["topic"] for each in owner.api("GET", "/topics")["results"]]
        assert owner.api("GET", "/history/projects")["results"] == []
        assert project["approvedFolders"] == [""]
        assert database.execute("SELECT approved_folders FROM files.projects").fetchall() == [([],)]


def test_its_export(release, stored):
    with running_hub(MEMORY_ONLY, AIW_COLD="true") as owner:
        assert json.loads(owner.cli("import", release / "export.jsonl", "--json").stdout)["skipped"] == []
        assert_holds_everything(owner, release, stored)
        assert recall(owner, "배포 금요일")["layer"] == "cold"


def test_its_git_repository(release, stored, tmp_path):
    git(tmp_path, "clone", "--quiet", "--bare", release / "repository.bundle", "remote.git")
    with running_hub((*MEMORY_ONLY, "redis", "worker")) as owner:
        owner.api("PUT", "/sync", {"remote": str(tmp_path / "remote.git"), "confirm_private": True})
        owner.finish("restore")
        assert known(owner, stored["refined"]) == stored["refined"]
        if "since_0_2_0" in stored:
            assert known_of_what_0_2_0_added(owner) == stored["since_0_2_0"]
        owner.finish("sync")
        status = owner.api("GET", "/sync")
        assert (status["state"], status["conflicts"], status["set_aside"]) == ("verified", [], [])


def test_its_routes_tools_flags_and_settings(hub, release):
    assert list(breaks(json.loads((release / "interfaces.json").read_text()), interfaces(hub))) == []


def test_a_break_is_noticed_and_an_addition_is_not(hub):
    old = interfaces(hub)
    new = copy.deepcopy(old)
    schemas = new["openapi"]["components"]["schemas"]
    schemas["StartRun"]["properties"] |= {"kind": {"type": "string", "enum": ["tick"]}, "added": {}}
    del schemas["Cleared"]["properties"]["cleared"], new["openapi"]["paths"]["/api/v1/pause"]
    new["tools"]["search_local"]["required"].append("folder")
    new["tools"]["search_local"]["properties"]["limit"]["maximum"] = 1
    new["names"].remove("ai-workspace import --dry-run")
    assert sorted(breaks(old, new)) == [
        "DELETE /api/v1/jobs.200.cleared is gone",
        "POST /api/v1/runs.body.kind takes fewer values",
        "PUT /api/v1/pause is gone",
        "ai-workspace import --dry-run is gone",
        "search_local.folder is now required",
        "search_local.limit has a tighter maximum",
    ]
