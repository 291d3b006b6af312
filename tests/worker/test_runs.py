import os
import signal
import threading
from ast import literal_eval
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ai_workspace.api.errors import HubError
from tests.memory.support import briefing, save
from tests.support.hub import eventually, fresh
from tests.support.stacks import running_hub
from workspace_worker.runs import jobs
from workspace_worker.settings import WorkerSettings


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


def test_beat_starts_ticks_by_itself_and_those_of_an_empty_server_leave_nothing():
    programs = ("postgres", "redis", "memory", "worker", "gateway")
    with running_hub(programs, AIW_TICK_SECONDS="1", AIW_TICK_SCANS="false") as hub:
        hub.finish("tick")
        hub.finish("tick")
        assert hub.api("GET", "/runs", kind="backup")["results"] == []
        assert "files.jobs" not in (hub.stack.home.logs / "postgres.log").read_text()
        save(hub, "idle", 100, todo=["Old"])
        eventually(lambda: briefing(hub, "idle")["stage"] == "archive")


@pytest.mark.parametrize(
    ("method", "path", "body", "code"),
    [("POST", "/runs", {"kind": "dance"}, "invalid_request"), ("GET", "/runs/unknown", None, "not_found")],
)
def test_bad_input(hub, method, path, body, code):
    assert hub.request(method, path, body).json()["code"] == code


class EndlessScan(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"ok": true, "id": "a", "state": "scanning", "counts": {}}')

    do_POST = do_GET


def test_a_tick_ends_although_its_scan_does_not(tmp_path):
    (tmp_path / "internal_secret").write_text("secret")
    with HTTPServer(("127.0.0.1", 0), EndlessScan) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        with pytest.raises(HubError, match="has not ended"):
            list(jobs.tick(WorkerSettings(memory_url=url, search_url=url, secrets_dir=tmp_path), scan_seconds=0.1))
        server.shutdown()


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
