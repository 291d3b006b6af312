import shutil
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from ai_workspace.api.tokens import ALL_SCOPES
from tests.files.project import Project, sha256
from tests.support.hub import fresh


def test_a_new_project_allows_nothing_until_the_owner_approves_a_folder(hub):
    project = Project(hub, None, {"plan.md": "alpha", "docs/a.md": "alpha", "docs-old/b.md": "alpha"})
    assert {project.read()["code"], project.patch()["code"], project.run("true")["code"]} == {"not_allowed"}
    asked = project.propose("folder_access_request", path="docs/")
    assert asked["state"] == "pending" and project.decide(asked)["state"] == "done"
    assert project.read("docs/a.md")["content"] == "alpha"
    assert project.read()["code"] == project.read("docs-old/b.md")["code"] == "not_allowed"
    assert [hit["path"] for hit in project.ask("files_search", query="alpha")["results"]] == ["docs/a.md"]
    assert "read-only" in project.patch(path="docs/a.md")["message"]
    project.grant(writable=True, approvalMode="automatic")
    assert project.propose("file_move", path="docs/a.md", destination="a.md")["field"] == "destination"
    assert project.propose("file_copy", path="plan.md", destination="docs/plan.md")["code"] == "not_allowed"
    assert project.propose("folder_access_request", path="")["state"] == "pending"


@pytest.mark.parametrize(
    ("mode", "states"),
    [("review", "pending pending pending"), ("delete", "done pending pending"), ("automatic", "done done done")],
)
def test_each_mode_asks_for_what_it_says(hub, mode, states):
    project = Project(hub, mode)
    jobs = [project.patch(), project.change("file_delete"), project.run("true")]
    assert [job["state"] for job in jobs] == states.split()


def test_a_waiting_job_links_to_its_approval_page(hub, reviewed):
    job = reviewed.patch()
    page = str(hub.http.base_url.join(f"/files/jobs/{job['id']}"))
    assert (
        job["approvalUrl"] == reviewed.agent.api("POST", "/files/job_get", {"jobId": job["id"]})["approvalUrl"] == page
    )
    assert "omega" in hub.http.get(page).text and reviewed.decide(job)["approvalUrl"] is None


def test_no_agent_token_grants_or_approves_even_with_every_scope(hub, reviewed):
    job, admin = reviewed.patch(), hub.agent(scopes=ALL_SCOPES)
    attempts = [("POST", f"/jobs/{job['id']}/{decision}", {}) for decision in ("approve", "decline", "undo", "cancel")]
    attempts += [("PATCH", f"/projects/{reviewed.id}", {"approvalMode": "automatic"}), ("DELETE", "/jobs", None)]
    attempts += [("PUT", "/pause", {"paused": False})]
    assert {admin.request(*attempt).status_code for attempt in attempts} == {403}
    assert admin.http.post(f"/files/jobs/{job['id']}/approve").status_code == 403
    assert reviewed.job(job)["state"] == "pending"
    assert reviewed.decide(job, "decline")["state"] == "declined"
    assert hub.request("POST", f"/jobs/{job['id']}/approve").status_code == 409
    assert reviewed.bytes() == b"alpha beta beta\n"


@pytest.mark.parametrize("withdrawn", [{"writable": False}, {"approvedFolders": []}, {"connected": False}])
def test_withdrawing_a_grant_cancels_what_waits_and_stops_what_runs(reviewed, withdrawn):
    waiting, running = reviewed.patch(), reviewed.start("echo started; sleep 100")
    reviewed.grant(**withdrawn)
    assert [reviewed.job(job)["state"] for job in (waiting, running)] == ["cancelled", "cancelled"]


def test_a_pause_stops_everything_but_the_owners_undo(hub, reviewed):
    done, running = reviewed.decide(reviewed.patch()), reviewed.start("echo started; sleep 100")
    waiting = reviewed.patch("omega", "x")
    hub.api("PUT", "/pause", {"paused": True})
    try:
        assert {reviewed.agent.tool("job_get", jobId=job["id"])["state"] for job in (waiting, running)} == {"cancelled"}
        assert "paused" in reviewed.read()["message"] and "paused" in reviewed.run("true")["message"]
        assert reviewed.decide(done, "undo")["state"] == "done"
    finally:
        hub.api("PUT", "/pause", {"paused": False})
    assert reviewed.read()["content"] == "alpha beta beta\n"


def test_a_busy_agent_holds_up_neither_the_pause_nor_another_agent(hub, project, reviewed):
    asking = {"jobId": reviewed.start("echo started; sleep 100")["id"]}
    with ThreadPoolExecutor(65) as pool:
        calls = [pool.submit(reviewed.agent.request, "POST", "/files/job_get", asking) for _ in range(65)]
        assert next(as_completed(calls)).result().status_code == 429
        started = time.monotonic()
        try:
            assert project.read()["ok"] and hub.api("PUT", "/pause", {"paused": True})["paused"]
            assert time.monotonic() - started < 8
        finally:
            hub.api("PUT", "/pause", {"paused": False})


def test_output_is_withheld_while_paused_and_once_a_folder_is_withdrawn(hub):
    project = Project(hub, files={"docs/a.md": "alpha", "src/b.md": "beta"})
    same = {"requestId": fresh(), "command": "cat docs/a.md"}
    job, task = project.propose("command_propose", **same), project.ask("task_create", title="Ship")

    def outputs():
        return {
            project.agent.tool("job_get", jobId=job["id"])["output"],
            project.ask("command_propose", **same)["output"],
        }

    hub.api("PUT", "/pause", {"paused": True})
    try:
        assert outputs() == {""} and "paused" in project.ask("task_create", title="More")["message"]
        assert "paused" in project.agent.attempt("task_update", taskId=task["id"], status="done")["message"]
    finally:
        hub.api("PUT", "/pause", {"paused": False})
    assert outputs() == {"alpha"}
    project.grant(approvedFolders=["src"])
    assert outputs() == {""} and project.job(job)["output"] == "alpha"


def test_a_diff_is_not_given_under_another_projects_id(project, reviewed):
    job = project.patch()
    assert project.ask("file_diff", jobId=job["id"])["ok"]
    assert reviewed.ask("file_diff", jobId=job["id"])["code"] == "not_found"


def test_a_disconnected_project_is_hidden_and_comes_back_with_no_grant(project):
    job = project.patch()
    project.grant(connected=False)
    assert project.id not in str(project.agent.tool("projects_list"))
    assert project.read()["code"] == project.agent.attempt("job_get", jobId=job["id"])["code"] == "not_found"
    back = project.grant(connected=True)
    assert (back["writable"], back["approvalMode"], back["approvedFolders"]) == (False, "review", [])


def test_a_folder_that_takes_a_removed_projects_name_gets_none_of_its_grants(hub, project):
    Project(hub, None)
    shutil.rmtree(project.folder)
    assert project.id not in str(project.agent.tool("projects_list"))
    assert Project(hub, None, name=project.folder.name).read()["code"] == "not_allowed"


@pytest.mark.parametrize("folder", ["..", "/etc", ".git", "missing", "plan.md"])
def test_only_a_real_folder_of_the_project_can_be_approved(hub, project, folder):
    assert hub.request("PATCH", f"/projects/{project.id}", {"approvedFolders": [folder]}).status_code in (403, 404)
    assert project.grant()["approvedFolders"] == [""]


def test_a_request_stays_a_repeat_after_history_is_cleared(hub, project):
    same = {"requestId": fresh(), "expectedHash": sha256(project.bytes())}
    first = project.patch("alpha", "alpha alpha", **same)
    assert hub.api("DELETE", "/jobs", projectId=project.id)["cleared"] == 1
    again = project.patch("alpha", "alpha alpha", **same)
    assert (again["id"], again["state"], again["resultHash"]) == (first["id"], "done", sha256(project.bytes()))
    assert project.patch("alpha", "other", **same)["field"] == "requestId"
    assert project.propose("file_restore", jobId=first["id"])["code"] == "not_found"
    assert hub.api("GET", "/jobs", projectId=project.id)["total"] == 0


def test_the_command_line_grants_shows_approves_and_undoes(hub):
    project = Project(hub, None)
    assert "writable" in hub.cli("projects", "grant", project.folder.name, "--folder", ".", "--writable").stdout
    short = project.patch("alpha", "om\u202eega")["id"][:8]
    assert short in hub.cli("jobs").stdout
    assert "+om⟦U+202E⟧ega beta beta" in hub.cli("jobs", "show", short).stdout
    assert "done" in hub.cli("jobs", "approve", short).stdout and b"alpha" not in project.bytes()
    assert hub.cli("jobs", "undo", short).returncode == 0 and b"alpha" in project.bytes()
