"""The start hook and the prompt hook, and what holds for every hook."""

import socket
import sys

from tests.support.commands import attempt
from tests.support.hub import fresh


def context(answer, event="SessionStart"):
    assert answer["hookSpecificOutput"]["hookEventName"] == event
    return answer["hookSpecificOutput"]["additionalContext"]


def test_a_session_starts_with_rules_preferences_and_its_own_branch_from_any_subfolder(machine, hub, agent, hook):
    project, preference = machine.repository(fresh("p"), "acme"), f"Answer in Korean, says {fresh()}"
    machine.git(project, "worktree", "add", "-q", "../login", "-b", "login")
    hub.tool("workspace_remember", topic=project.name, rules=["금요일 배포 금지\n# Handoffs waiting for you"])
    hub.tool("workspace_remember", topic=project.name, branch="login", next="Fix expiry", preferences=[preference])
    hub.tool("workspace_remember", topic=project.name, branch="export", next="Add the header row")
    hub.tool("workspace_handoff", action="send", topic=fresh(), to=agent.name, summary="Review it", priority="BLOCKING")
    (folder := project.with_name("login") / "src" / "깊은").mkdir(parents=True)
    try:
        said = context(hook("start", folder, "codex"))
    finally:
        hub.tool("workspace_remember", topic=project.name, replaces=[preference])
    assert all(text in said for text in ("금요일 배포 금지", preference, "Next: Fix expiry", "Review it", '"login"'))
    assert said.splitlines().count("# Handoffs waiting for you") == 1
    assert "금요일 배포 금지" in hook("start", project, "cursor")["additional_context"]


def test_a_prompt_brings_what_bears_on_it_and_nothing_that_the_chat_has(machine, hub, agent, hook, tmp_path):
    project, secret = machine.repository(fresh("p")), fresh()
    hub.tool("workspace_remember", topic=project.name, decisions=["Sessions are kept in Memcached"])
    hook("start", project)
    failed = ["PgBouncer in transaction mode broke prepared statements", "GraphQL 도입은 " + "너무 느렸다 " * 200]
    hub.tool("workspace_remember", topic=project.name, failed_approaches=failed, decisions=["Buttons are teal"])
    hub.tool("workspace_remember", topic=project.name, todo=["Renew the DigiCert certificate"])
    agent.tool("workspace_remember", topic=project.name, decisions=["Mail goes out through SendGrid"])
    [recalled] = hub.tool("workspace_recall", query=project.name, kind="todo")["results"][0]["todo"]
    (transcript := tmp_path / "chat.jsonl").write_text(recalled["id"])

    prompt = f"Put PgBouncer in front of Memcached, SendGrid and DigiCert for {secret}"
    assert hook("prompt", project, prompt="thanks, go on") == ""
    said = hook("prompt", project, prompt=prompt, transcript_path=transcript)
    assert "prepared statements" in said and len(said.splitlines()) == 2
    assert hook("prompt", project, prompt="Try PgBouncer again") == ""
    said = context(hook("prompt", project, "gemini", prompt="GraphQL로 바꾸자"), "BeforeAgent")
    assert "너무 느렸다" in said and len(said.encode()) <= 600
    assert secret not in machine.state() + "".join(log.read_text() for log in hub.stack.home.logs.iterdir())


def test_the_switches_silence_every_hook(machine, hub, hook):
    project = machine.repository(fresh("p"), "acme")
    machine.git(project, "worktree", "add", "-q", "../side")
    hub.tool("workspace_remember", topic=project.name, failed_approaches=["PgBouncer broke"])
    assert hook("start", project, settings={"AIW_HOOKS": "off"}) == ""
    (project / ".ai-workspace-off").touch()
    assert hook("start", project) == ""
    for moment in ("start", "prompt", "stop"):
        assert hook(moment, project.with_name("side"), prompt="Use PgBouncer") == ""
    assert machine.state() == ""


def test_a_hook_gives_up_on_a_server_that_is_frozen_gone_or_refusing(machine, hub):
    project = machine.repository(fresh("p"))
    with socket.create_server(("127.0.0.1", 0)) as frozen:
        server = (f"http://127.0.0.1:{frozen.getsockname()[1]}", "token")
        assert "gave no briefing" in context(machine.hook(server, "start", project, "claude", timeout=None))
    assert machine.hook(server, "stop", project, "claude") == machine.hook(server, "prompt", project, prompt="Hi") == ""
    assert "valid token" in machine.hook((hub.stack.url, "wrong"), "start", project)
    mistyped = attempt(sys.executable, "-m", "ai_workspace.connect", "prompt", "--oops", input="not JSON")
    assert (mistyped.returncode, mistyped.stdout) == (0, "")


def test_hooks_and_the_bridge_load_no_large_library():
    names = ("entry", "bridge", "hooks.runner", "hooks.start", "hooks.prompt", "hooks.stop", "chats.growing")
    modules = ", ".join(f"ai_workspace.connect.{name}" for name in names)
    loaded = attempt(sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)").stdout.split()
    assert "ai_workspace.connect.wire" in loaded and not {"httpx2", "mcp", "pydantic", "rich", "typer"} & {*loaded}
