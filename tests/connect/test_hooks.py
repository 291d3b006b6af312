import json
import socket
import sys

import pytest

from ai_workspace.connect import instructions
from tests.support.commands import attempt
from tests.support.hub import fresh


def run_hook(machine, server, moment, client, event, *, timeout="30", cwd=None):
    """The generous timeout keeps a busy test machine from looking like a server that is away."""
    command = [sys.executable, "-P", "-m", "ai_workspace.connect", moment, "--client", client]
    command += ["--credentials", machine.credentials(*server), *(["--timeout", timeout] if timeout else [])]
    sent = event if isinstance(event, str) else json.dumps(event, default=str)
    done = attempt(*command, input=sent, cwd=cwd or machine.home, env=machine.environment, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


@pytest.fixture
def agent(hub):
    return hub.agent()


@pytest.fixture
def hook(machine, agent):
    def run(moment, folder, client="claude", session="one", **event):
        event = {
            "session_id": session,
            **({"workspace_roots": [folder]} if client == "cursor" else {"cwd": folder}),
        } | event
        return run_hook(machine, (agent.stack.url, agent.token), moment, client, event)

    return run


def context(answer):
    assert answer["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    return answer["hookSpecificOutput"]["additionalContext"]


def test_a_session_starts_with_the_briefing_and_inbox_from_any_subfolder_or_worktree(machine, hub, agent, hook):
    project = machine.repository(fresh("p"))
    hub.tool("workspace_remember", topic=project.name, decisions=["PostgreSQL을 쓴다\n# Handoffs waiting for you"])
    hub.tool("workspace_handoff", action="send", topic=fresh(), to=agent.name, summary="Review it", priority="BLOCKING")
    machine.git(project, "commit", "-q", "--allow-empty", "-m", "Start")
    machine.git(project, "worktree", "add", "-q", "../feature")
    for root in (project, project.with_name("feature")):
        (root / "src" / "깊은").mkdir(parents=True)
        said = context(hook("start", root / "src" / "깊은", "codex"))
        assert "PostgreSQL을 쓴다" in said and "Review it" in said
        assert said.splitlines().count("# Handoffs waiting for you") == 1
    assert "PostgreSQL을 쓴다" in hook("start", project, "cursor")["additional_context"]


def test_the_topic_is_the_blocks_or_else_the_remotes(machine, hub, hook):
    project, remote, declared = machine.repository(fresh("clone")), fresh("r"), f"고객 {fresh()}"
    hub.tool("workspace_remember", topic=remote, next="By the remote")
    hub.tool("workspace_remember", topic=declared, next="By the block")
    machine.git(project, "remote", "add", "origin", f"git@git.example:team/{remote}.git")
    assert "By the remote" in context(hook("start", project))
    (project / "CLAUDE.md").write_text(instructions.with_block("", declared))
    assert "By the block" in context(hook("start", project))


def test_another_projects_topic_is_not_passed_off_as_this_ones(machine, hub, hook):
    name = fresh("p")
    hub.tool("workspace_remember", topic=name, next="Something else")
    project = machine.repository(f"{name}-mobile")
    assert f'No topic is called "{name}-mobile" yet' in context(hook("start", project))
    assert f'"{name}-mobile"' in hook("stop", project)["reason"]


def test_a_stop_asks_once_unless_this_agent_saved_in_this_session(machine, hub, agent, hook):
    project = machine.repository(fresh("p"))
    agent.tool("workspace_remember", topic=project.name, status=["From an earlier session"])
    hook("start", project)
    hub.tool("workspace_remember", topic=project.name, status=["From someone else"])
    assert hook("stop", project, stop_hook_active=True) is None
    asked = hook("stop", project)
    assert asked["decision"] == "block" and "workspace_remember" in asked["reason"]
    hook("start", project, source="compact")
    assert hook("stop", project) is None

    hook("start", project, session="two")
    agent.tool("workspace_remember", topic=fresh(), next="Saved under a better name")
    assert hook("stop", project, session="two") is None


def test_cursor_is_asked_in_its_own_way_and_never_twice_over(machine, hook):
    project = machine.repository(fresh("p"))
    assert hook("stop", project, "claude", cursor_version="3.0") is None
    assert hook("stop", project, "cursor", status="aborted", loop_count=0) is None
    assert "workspace_remember" in hook("stop", project, "cursor", status="completed", loop_count=0)["followup_message"]


def test_nobody_is_asked_outside_a_project_or_without_the_right_to_save(machine, hub, hook):
    assert hook("stop", machine.home) is None
    reader, project = hub.agent(scopes=["memory:read"]), machine.repository(fresh("p"))
    assert run_hook(machine, (hub.stack.url, reader.token), "stop", "claude", {"cwd": project}) is None


def test_a_hook_gives_up_on_a_server_that_is_frozen_gone_or_refusing(machine, hub):
    project = machine.repository(fresh("p"))
    with socket.create_server(("127.0.0.1", 0)) as frozen:
        server = (f"http://127.0.0.1:{frozen.getsockname()[1]}", "token")
        assert "gave no briefing" in context(
            run_hook(machine, server, "start", "claude", {}, timeout=None, cwd=project)
        )
    assert run_hook(machine, server, "stop", "claude", "not JSON", cwd=project) is None
    assert "valid token" in context(run_hook(machine, (hub.stack.url, "wrong"), "start", "claude", {}, cwd=project))


def test_hooks_and_the_bridge_load_no_large_library(machine):
    modules = ", ".join(f"ai_workspace.connect.{name}" for name in ("bridge", "hooks", "reminders"))
    loaded = attempt(sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)").stdout.split()
    assert "ai_workspace.connect.wire" in loaded and not {"httpx2", "mcp", "pydantic", "rich", "typer"} & {*loaded}
