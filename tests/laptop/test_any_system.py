"""The base install with no server. It needs nothing else of tests/, so that it runs on macOS and Windows too."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ai_workspace.connect import credentials, outbox, state
from ai_workspace.connect.clients import agent_clients, shell_line
from ai_workspace.connect.project import find_project
from ai_workspace.connect.work import work_since


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "Kim 민수 & (co)").mkdir()
    for name in [
        name for name in os.environ if name.startswith(("AIW_", "XDG_", "GIT_", "CLAUDE_", "CODEX_", "GEMINI_"))
    ]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(folder))
    # What a pipe gets on a Western Windows.
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    return folder


@pytest.fixture
def away():
    """An agent whose server's port is closed."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        path = credentials.agent_file("claude")
        credentials.save(path, credentials.Credentials(f"http://127.0.0.1:{unused.getsockname()[1]}", "token"))
        yield credentials.require(path)


def run(command, given="", **options):
    return subprocess.run(command, input=given.encode(), capture_output=True, timeout=60, **options)


def test_the_command_line_writes_utf8_to_a_pipe(home):
    done = run([sys.executable, "-m", "ai_workspace", "import", str(home / "없음"), "--json"])
    assert done.returncode == 1 and "없음" in json.loads(done.stdout)["message"]


def test_a_hook_runs_as_written_in_the_systems_shell_and_notes_are_queued(home, away):
    client = agent_clients()["claude"]
    note = {"name": "workspace_remember", "arguments": {"topic": "견적", "next": "보내기"}}
    call = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": note}, ensure_ascii=False)
    queued = run([*client.command("mcp"), "--timeout", "0"], call + "\r\n")
    assert json.loads(queued.stdout)["result"]["structuredContent"]["queued"]
    assert [json.loads(path.read_bytes())["next"] for path in outbox.waiting(away)] == ["보내기"]

    started = run(shell_line(client.command("start")) + " --timeout 30", json.dumps({"cwd": str(home)}), shell=True)
    assert "No gateway answers" in json.loads(started.stdout)["hookSpecificOutput"]["additionalContext"]


def test_git_gives_names_and_subjects_as_they_were_typed(home):
    (project := home / "동네 책방" / "문서").mkdir(parents=True)
    (project / "견적 1.md").touch()
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-b", "main"], ["commit", "--allow-empty", "-m", "첫 커밋"]):
        run([*git, *arguments], cwd=project.parent, check=True)
    found = find_project(project)
    work = work_since(found, 0, 30)
    assert (found.names, found.branch) == (["동네 책방"], "main")
    assert ([commit.subject for commit in work.commits], list(work.edits)) == (["첫 커밋"], ["문서/견적 1.md"])


def test_a_record_that_is_written_and_read_at_once_is_always_whole():
    def write_and_read(number):
        assert state.write("sessions", "one", {"numbers": [number] * 1000})
        return len(set(state.read("sessions", "one").get("numbers", [0])))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, range(20))) == {1}
