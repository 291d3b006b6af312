import os
import signal
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from ai_workspace.common.errors import HubError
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
        list(jobs.tick(None))
