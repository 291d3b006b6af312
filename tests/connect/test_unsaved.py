"""Work that nobody saved, and the request to save it."""

import json
from datetime import UTC, datetime

import pytest

from tests.connect.test_bridge import start_bridge
from tests.support.hub import fresh
from tests.transfer.transcripts import codex, codex_message, jsonl


def briefing(hub, topic, **options):
    reply = hub.tool("workspace_recall", query=topic, **options)
    assert len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode()) <= options.get("budget", 4000)
    return next((each for each in reply["results"] if each["topic"] == topic), {})


@pytest.fixture
def project(machine):
    return machine.repository(fresh("p"), "acme")


def test_a_killed_clients_work_is_in_every_briefing_until_its_branch_is_saved(machine, hub, agent, hook, project):
    other, side = hub.agent(), project.with_name("side")
    machine.git(project, "worktree", "add", "-q", "../side", "-b", "parser")
    agent.tool("workspace_remember", topic=project.name, next="Start the parser")
    hook("start", side)
    machine.commit(side, "A commit that is taken back")
    machine.git(side, "reset", "-q", "--hard", "HEAD~")
    machine.commit(side, "Write the grammar for kim@example.com", "문법.peg")
    (side / "README").unlink()

    assert "Write the grammar" in machine.hook(other, "start", project, chat="two")
    [work] = briefing(hub, project.name)["unsaved"]
    assert (work["by"], work["branch"], work["files"]) == (agent.name, "parser", ["README", "문법.peg"])
    assert len(work["commits"]) == 1 and "example.com" not in work["commits"][0]

    other.tool("workspace_remember", topic=project.name, branch="export", status=["Something else"])
    assert briefing(hub, project.name)["unsaved"]
    other.tool("workspace_remember", topic=project.name, branch="parser", status=["Grammar written"])
    assert "unsaved" not in briefing(hub, project.name)
    assert "Write the grammar" not in hook("start", side)


def test_the_bridge_tells_of_the_work_when_its_client_is_killed(machine, hub, agent, hook, project):
    hook("start", project)
    with start_bridge(machine, (hub.stack.url, agent.token)) as bridge:
        machine.commit(project, "Add the cart")
        for number in range(200):
            (project / f"a file with a long name, number {number}.txt").touch()
        bridge.stdin.close()
    [work] = briefing(hub, project.name, budget=1000)["unsaved"]
    assert work["commits"] == ["Add the cart"] and len(work["files"]) + work["omitted"]["files"] == 201

    decisions = [f"Rule {number} " * 20 for number in range(8)]
    hub.tool("workspace_remember", topic=project.name, branch="other", status=["Begun"], decisions=decisions)
    assert briefing(hub, project.name, budget=1000)["unsaved"]
    hub.tool("workspace_revise", action="forget", topic=project.name)
    assert not briefing(hub, project.name) and "Add the cart" not in hook("start", project)


def test_the_request_to_save_comes_once_for_each_piece_of_work(machine, hub, agent, hook, project):
    hook("start", project, "claude")
    assert not hook("stop", project, "claude")
    machine.commit(project, "Add the cart")
    agent.tool("workspace_remember", topic=fresh(), status=["Ordered toner"])
    asked = hook("stop", project, "claude")
    assert asked["decision"] == "block" and f'"{project.name}" and the branch "main"' in asked["reason"]
    assert not hook("stop", project, "claude")

    machine.commit(project, "Add the checkout")
    agent.tool("workspace_remember", topic=project.name, status=["Checkout added"])
    assert not hook("stop", project, "claude")
    (project / "0.txt").touch()
    assert not hook("stop", project, "claude")
    for number in range(1, 5):
        (project / f"{number}.txt").touch()
    assert "edits" in hook("stop", project, "claude")["reason"]


def test_a_stretch_of_talk_or_a_compaction_asks_and_names_the_doubts_left_open(hub, agent, hook, project):
    hub.tool("workspace_remember", topic=project.name, todo=["Add the rate limiter to the login route"])
    hook("start", project)
    agent.tool("workspace_remember", topic=project.name, done=["add rate limiter to login"])
    asked = [hook("stop", project, last_assistant_message="설계 " * 100) for _ in range(7)]
    assert [*map(bool, asked)] == [False] * 6 + [True] and "Add the rate limiter" in asked[-1]

    assert "compacted" not in hook("start", project, source="compact")
    hook("prompt", project, prompt="Now think about the pricing")
    assert "compacted" in hook("start", project, source="compact")


def test_no_script_is_asked_for_another_turn_and_each_client_is_asked_in_its_own_way(machine, hub, hook, project):
    (scripted := machine.home / "exec.jsonl").write_text('{"type": "session_meta", "payload": {"source": "exec"}}\n')
    assert not hook("stop", project, "claude", settings={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})
    assert not hook("stop", project, "claude", chat="continued", stop_hook_active=True)
    assert not hook("stop", project, "claude", chat="in cursor", cursor_version="3.0")
    assert not hook("stop", project, "codex", transcript_path=scripted)
    assert not hook("stop", project, "cursor", chat="interrupted", status="aborted")
    assert not hook("stop", project, "gemini")
    assert not hook("stop", machine.home)
    assert not machine.hook(hub.agent(scopes=["memory:read"]), "stop", project)
    machine.commit(project, "Add the cart")
    assert hook("stop", project, "gemini")["decision"] == "deny"
    assert "workspace_remember" in hook("stop", project, "cursor", status="completed")["followup_message"]


def test_a_growing_chat_is_stored_once_and_shown_only_with_the_scope_for_it(machine, hub, agent, hook, project):
    reader, word = hub.agent(scopes=["memory:read", "history:read"]), fresh()
    hub.tool("workspace_remember", topic=project.name, decisions=[f"{word} is the supplier"])
    (transcript := machine.home / "rollout.jsonl").write_text(jsonl(codex("src", fresh())))
    hook("stop", project, transcript_path=transcript)
    assert "unsaved_chat" not in briefing(reader, project.name)

    now = {"timestamp": datetime.now(UTC).isoformat()}
    more = [codex_message("user", f"Is {word} late?") | now, codex_message("assistant", "By two weeks.") | now]
    with transcript.open("a") as file:
        file.write(jsonl(more) + '{"type": "half writ')
    assert "By two weeks." not in hook("start", project, chat="two")

    exchange = briefing(reader, project.name)["unsaved_chat"]
    assert (exchange["by"], exchange["asked"], exchange["answered"]) == ("codex", f"Is {word} late?", "By two weeks.")
    assert "By two weeks." in machine.hook(reader, "start", project)
    found = reader.tool("workspace_recall", query=f"{project.name} {word}")
    assert found["results"][0]["topic"] == project.name and found["excerpts"][0]["text"] == f"Is {word} late?"
    assert "late?" not in json.dumps(agent.tool("workspace_recall", query=f"{project.name} {word}")) + machine.state()
    stored = {each["project"]: each["messages"] for each in hub.api("GET", "/history/projects")["results"]}
    assert stored[project.name] == 4

    agent.tool("workspace_remember", topic=project.name, status=["The supplier is late"])
    assert "unsaved_chat" not in briefing(reader, project.name)


def test_no_transcript_is_read_while_chats_are_off(machine, public_hub, project):
    (transcript := machine.home / "rollout.jsonl").write_text(jsonl(codex("src")))
    machine.hook(public_hub.agent(), "stop", project, transcript_path=transcript)
    assert public_hub.api("GET", "/history/projects")["results"] == [] and "offset" not in machine.state()
