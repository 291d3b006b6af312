import os
import signal
from ast import literal_eval
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from ai_workspace.api.errors import HubError
from tests.memory.support import briefing, save
from tests.support.hub import eventually, fresh
from tests.support.stacks import running_hub
from workspace_worker.runs import jobs


def test_a_tick_promotes_and_then_looks_for_changed_documents(hub):
    word = fresh("w")
    save(hub, fresh(), decisions=["Worth keeping"])
    (hub.new_folder() / "new.txt").write_text(word)
    run = hub.finish("tick")
    assert run["counts"]["promoted"] >= 1 and run["queued_at"] <= run["started_at"] <= run["finished_at"]
    assert run["id"] in [each["id"] for each in hub.api("GET", "/runs", kind="tick")["results"]]
    eventually(lambda: hub.tool("search_local", query=word)["results"])


def test_a_run_cut_off_by_a_killed_worker_is_taken_up_again(hub):
    def state():
        return hub.request("GET", f"/runs/{run_id}").json().get("state")

    with hub.frozen("memory"):
        run_id = hub.api("POST", "/runs", {"kind": "tick"})["id"]
        eventually(lambda: state() == "running")
        os.kill(hub.stack.supervisor.call("getProcessInfo", "worker")["pid"], signal.SIGKILL)
    eventually(lambda: state() == "done", 120)


def test_beat_starts_ticks_by_itself():
    with running_hub(("postgres", "redis", "memory", "worker", "gateway"), AIW_TICK_SECONDS="1") as hub:
        save(hub, "idle", 100, todo=["Old"])
        eventually(lambda: briefing(hub, "idle")["stage"] == "archive")


@pytest.mark.parametrize(
    ("method", "path", "body", "code"),
    [("POST", "/runs", {"kind": "dance"}, "invalid_request"), ("GET", "/runs/unknown", None, "not_found")],
)
def test_bad_input(hub, method, path, body, code):
    assert hub.request(method, path, body).json()["code"] == code


def test_a_tick_ends_although_its_scan_does_not(monkeypatch):
    def peer(reply):
        return lambda settings: nullcontext(SimpleNamespace(post=lambda path: reply, get=lambda path: reply))

    monkeypatch.setattr(jobs, "memory_client", peer({"counts": {}}))
    monkeypatch.setattr(jobs, "search_client", peer({"id": "a", "state": "scanning"}))
    monkeypatch.setattr(jobs, "_TICK_SCAN_SECONDS", 0.1)
    with pytest.raises(HubError, match="has not ended"):
        list(jobs.tick(SimpleNamespace(tick_scans=True)))


def in_flower(hub, **query):
    if "flower" not in hub.stack.programs:
        pytest.skip("this test reads Flower")
    return hub.http.get("/flower/api/tasks", params=query).json()


def test_flower_shows_how_each_run_ended_and_indexing_as_batches(hub):
    def ended(run):
        eventually(lambda: in_flower(hub).get(run["id"], {}).get("state") in ("SUCCESS", "FAILURE"))
        return in_flower(hub)[run["id"]]

    # After another test has restarted Redis, Flower takes a moment to listen again.
    eventually(lambda: hub.finish("index")["id"] in in_flower(hub))
    word = fresh("w")
    (hub.new_folder() / f"{word}.txt").write_text(word)
    run = hub.finish("index")
    task = ended(run)
    assert (task["name"], task["state"], literal_eval(task["result"])) == ("index", "SUCCESS", run["counts"])
    assert task["runtime"] > 0
    failed = ended(hub.api("POST", "/runs", {"kind": "restore"}))
    assert (failed["name"], failed["state"]) == ("restore", "FAILURE") and "invalid_request" in failed["exception"]
    batches = {"taskname": "documents.extract", "state": "SUCCESS"}
    eventually(lambda: any(literal_eval(each["result"])["files"] for each in in_flower(hub, **batches).values()))
    assert word not in str(in_flower(hub)) and "bind-github" not in str(failed)


def test_a_run_that_was_asked_for_while_redis_was_down_is_done(hub):
    with hub.without("redis"):
        run_id = hub.api("POST", "/runs", {"kind": "tick"})["id"]
    eventually(lambda: hub.api("GET", f"/runs/{run_id}")["state"] == "done", 120)
