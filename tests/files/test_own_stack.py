"""Kills, limits, and a server that cannot confine commands."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import httpx2
import psycopg
import pytest

from tests.dashboard.support import words_of
from tests.files.project import Project, sha256
from tests.support.hub import eventually
from tests.support.stacks import running_hub
from workspace_files.settings import FilesSettings


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    settings = {"AIW_CONFINE_COMMANDS": "false", "AIW_COMMAND_SECONDS": "2", "AIW_JOURNAL_MIB": "1"}
    projects = str(tmp_path_factory.mktemp("projects"))
    with running_hub(("postgres", "gateway", "files", "runner"), AIW_PROJECTS=projects, **settings) as owner:
        yield owner


def database(hub):
    settings = FilesSettings(
        projects="", database_url=hub.stack.layout.url("postgres"), secrets_dir=hub.stack.home.secrets / "files"
    )
    return psycopg.connect(settings.conninfo, autocommit=True)


def kill(hub, name):
    process = hub.stack.supervisor.call("getProcessInfo", name)["pid"]
    os.kill(process, signal.SIGKILL)
    eventually(lambda: hub.stack.supervisor.call("getProcessInfo", name)["pid"] not in (0, process))
    hub.stack.wait_until_ready()


def answers(hub):
    with suppress(httpx2.TransportError):
        return hub.http.get("/livez").is_success


def approve_unanswered(hub, job):
    with pytest.raises(Exception, match="timed out"):
        hub.http.post(f"/api/v1/jobs/{job['id']}/approve", timeout=0.02)


def test_unconfined_commands_never_run_unasked_and_the_page_says_so(hub, project):
    assert "cannot confine" in project.run("true")["message"]
    project.grant(approvalMode="delete")
    job = project.run("echo started; sleep 100")
    assert job["confined"] is False and "unconfined" in words_of(hub, "/files")
    assert any("confined" in warning for warning in hub.api("GET", "/health")["warnings"])
    ended = project.ended(project.decide(job))
    assert (ended["state"], ended["output"], ended["message"]) == (
        "failed",
        "started\n",
        "It was stopped at the time limit.",
    )


def test_a_kill_while_the_draft_is_written_leaves_the_old_file(hub):
    project = Project(hub, "review", {"plan.md": "alpha\n" + "filler\n" * 6_000_000})
    before, job, waiting = project.bytes(), project.patch(), project.run("true")
    process = hub.stack.supervisor.call("getProcessInfo", "files")["pid"]
    approve_unanswered(hub, job)
    while len(list(project.folder.iterdir())) < 2:
        assert project.folder.joinpath("plan.md").stat().st_size == len(before)
    os.kill(process, signal.SIGSTOP)
    was_in_time = project.bytes() == before
    kill(hub, "files")
    after = project.job(job)
    expected = ("failed", before) if was_in_time else ("done", before.replace(b"alpha", b"omega"))
    assert (after["state"], sha256(project.bytes())) == (expected[0], sha256(expected[1]))
    assert [each.name for each in project.folder.iterdir()] == ["plan.md"]
    grants = project.grant()
    assert (grants["writable"], grants["approvalMode"], grants["approvedFolders"]) == (False, "review", [""])
    assert project.job(waiting)["state"] == "cancelled"


def test_a_kill_after_the_rename_leaves_the_new_file_and_a_job_that_can_be_undone(hub, reviewed):
    job, running = reviewed.patch(), reviewed.start("echo $$; exec sleep 100")
    with database(hub) as connection:
        # Holds the service between the disk and the record of it.
        connection.execute("""
            CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN PERFORM pg_advisory_xact_lock(1); RAISE EXCEPTION ''lost''; END';
            CREATE TRIGGER hold BEFORE UPDATE ON jobs FOR EACH ROW WHEN (NEW.state = 'done' AND NEW.message = '')
                EXECUTE FUNCTION hold();
            SELECT pg_advisory_lock(1)""")
        process = hub.stack.supervisor.call("getProcessInfo", "files")["pid"]
        approve_unanswered(hub, job)
        eventually(lambda: reviewed.bytes().startswith(b"omega"))
        os.kill(process, signal.SIGSTOP)
        connection.execute("SELECT pg_advisory_unlock(1)")
        connection.execute("DROP FUNCTION hold CASCADE")
    kill(hub, "files")
    after = reviewed.job(job)
    assert (after["state"], after["resultHash"]) == ("done", sha256(reviewed.bytes())) and "in full" in after["message"]
    assert reviewed.job(running)["state"] == "failed" and not Path(f"/proc/{int(running['output'])}").exists()
    assert reviewed.decide(job, "undo")["state"] == "done" and reviewed.bytes().startswith(b"alpha")


def test_the_journal_keeps_the_newest_changes_within_its_limits(hub, project):
    jobs = [project.propose("file_propose", path=f"{n}.txt", content=str(n) * 400_000) for n in range(4)]
    stale = project.propose("folder_access_request", path="")
    with database(hub) as connection:
        connection.execute("UPDATE jobs SET created_at = now() - interval '31 days' WHERE id = %s", [stale["id"]])
        connection.execute("UPDATE jobs SET finished_at = now() - interval '31 days' WHERE id = %s", [jobs[3]["id"]])
        kill(hub, "files")
        eventually(lambda: not project.job(jobs[0])["undoable"])
        assert [project.job(job)["undoable"] for job in jobs] == [False, True, True, False]
        assert connection.execute("SELECT sum(length(content)) FROM journal").fetchone() == (800_000,)
    assert project.job(stale)["state"] == "cancelled"


def test_neither_a_declined_change_nor_a_shared_content_pushes_history_out(hub, project):
    hub.api("DELETE", "/jobs")
    made = [project.propose("file_propose", path=f"{n}.txt", content="same" * 100_000) for n in range(4)]
    project.grant(approvalMode="review")
    declined = project.decide(project.propose("file_propose", path="large.txt", content="x" * 900_000), "decline")
    kill(hub, "files")
    eventually(lambda: hub.request("GET", f"/jobs/{declined['id']}/diff").status_code == 404)
    assert all(project.job(job)["undoable"] for job in made)


def test_grants_outlast_a_share_that_is_not_mounted_for_a_while(project):
    root = project.folder.parent
    aside = root.rename(root.with_name("unmounted"))
    root.mkdir()
    try:
        assert project.agent.tool("projects_list")["results"] == []
    finally:
        aside.replace(root)
    assert project.patch()["state"] == "done"


def test_a_hung_service_is_unavailable_even_to_a_gateway_that_never_reached_it(hub):
    supervisor = hub.stack.supervisor
    with hub.frozen("files"):
        supervisor.call("stopProcess", "gateway")
        supervisor.call("startProcess", "gateway")
        eventually(lambda: answers(hub))
        assert "files" in hub.api("GET", "/health")["unavailable"]


def test_files_work_without_search_and_the_runner(hub):
    project = Project(hub, files={"plan.md": "alpha", "a.pdf": "%PDF-"})
    assert (project.read("a.pdf")["code"], project.read("a.pdf")["hash"]) == ("unavailable", sha256(b"%PDF-"))
    with hub.without("runner"):
        assert "runner" in hub.api("GET", "/health")["unavailable"]
        assert project.run("true")["code"] == "unavailable" and project.patch()["state"] == "done"
