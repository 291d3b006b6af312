import shlex
import socket
from pathlib import Path

import pytest

from tests.files.project import Project
from tests.support.hub import eventually


@pytest.fixture(autouse=True)
def _needs_landlock(hub):
    if hub.api("GET", "/projects")["commands"] != "confined":
        pytest.skip("this kernel has no Landlock")


def alive(process_ids):
    return [each for each in process_ids.split() if Path(f"/proc/{int(each)}").exists()]


def test_a_command_runs_in_the_project_with_no_input_and_no_secret(hub, project):
    job = project.run("cat plan.md; cat; echo 한글 >&2; env; echo x > made; echo y > $TMPDIR/z; exit 3")
    assert (job["state"], job["exitCode"], job["confined"]) == ("failed", 3, True)
    assert job["output"].startswith("alpha beta beta\n한글\n") and "AIW_" not in job["output"]
    assert "denied" not in job["output"] and project.bytes("made") == b"x\n"
    assert project.run("printf 'a\\0\\377'; kill -9 $$")["exitCode"] == 137


def test_a_command_reaches_no_sibling_no_secret_and_no_unapproved_folder(hub):
    project, sibling = Project(hub, files={"open/a": "ours", "closed/b": "hidden"}), Project(hub, None, {"c": "hidden"})
    project.grant(approvedFolders=["open"])
    (project.folder / "open/link").symlink_to(sibling.folder)
    files_service = hub.stack.supervisor.call("getProcessInfo", "files")["pid"]
    targets = ["closed/b", "open/link/c", sibling.folder / "c", hub.stack.home.secrets / "gateway/owner_token"]
    targets += [hub.stack.layout.documents / "placeholder.txt", f"/proc/{files_service}/environ"]
    for target in (shlex.quote(str(each)) for each in targets):
        job = project.run(f"cat {target} || echo x >> {target} || truncate -s0 {target} || ln {target} open/")
        assert (job["state"], "Permission denied" in job["output"]) == ("failed", True), target
    assert project.run("cat /proc/$PPID/environ")["state"] == "failed"
    assert project.run("cat open/a")["output"] == "ours" and sibling.bytes("c") == b"hidden"


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_a_command_reaches_no_listener(project, family, kind):
    with socket.socket(family, kind) as listener:
        if family == socket.AF_INET:
            listener.bind(("127.0.0.1", 0))
            address = f"pack_sockaddr_in({listener.getsockname()[1]}, inet_aton('127.0.0.1'))"
        else:
            listener.bind(str(project.folder / "s"))
            address = "pack_sockaddr_un('s')"
        if kind == socket.SOCK_STREAM:
            listener.listen()
        listener.setblocking(False)
        opened = f"(socket(S, {family:d}, {kind:d}, 0) or socketpair(S, T, {family:d}, {kind:d}, 0))"
        job = project.run(f"""perl -MSocket -e "{opened} and connect(S, {address}) and send(S, 'x', 0) or exit 7" """)
        assert job["exitCode"] == 7
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == socket.SOCK_STREAM else listener.recv(1)


def test_no_process_outlives_its_command(reviewed):
    strays = "sleep 100 & echo $!; (setsid sleep 100 >/dev/null 2>&1 & echo $!); trap '' TERM"
    ended = reviewed.ended(reviewed.decide(reviewed.run(strays)))
    assert (ended["state"], len(ended["output"].split()), alive(ended["output"])) == ("done", 2, [])
    running = reviewed.start(f"{strays}; echo $$; sleep 100")
    eventually(lambda: len(alive(reviewed.job(running)["output"])) == 3)
    stopped = reviewed.decide(running, "cancel")
    assert (stopped["state"], alive(stopped["output"])) == ("cancelled", [])


def test_output_is_bounded(project):
    long = project.run("seq 100000")
    assert (long["state"], len(long["output"])) == ("done", 32_000) and long["output"].endswith("\n100000\n")
    assert "last 32,000" in long["message"]
    endless = project.run("yes")
    assert (endless["state"], endless["exitCode"]) == ("failed", None) and "2 MiB" in endless["message"]


def test_two_run_at_once_and_one_a_project(hub):
    first, second, third = (Project(hub, "review") for _ in range(3))
    running = first.start("echo started; sleep 100")
    behind = first.decide(first.run("true"))
    beside = second.start("echo started; sleep 100")
    waiting = third.decide(third.run("true"))
    assert third.decide(third.patch())["state"] == "done"
    assert [first.job(job)["state"] for job in (behind, waiting)] == ["queued", "queued"]
    second.decide(beside, "cancel")
    assert third.ended(waiting)["state"] == "done" and first.job(behind)["state"] == "queued"
    first.decide(running, "cancel")
    assert first.ended(behind)["state"] == "done"
