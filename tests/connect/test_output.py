"""Stored text cannot pass for the command line's or a hook's own."""

import pytest

from ai_workspace.api.recall import Recall
from ai_workspace.cli import briefings
from ai_workspace.common.briefing import briefing_text, preferences_text
from tests.support.hub import fresh

BREAKS = ["\n", "\r\n", "\r", "\x0b", "\x0c", "\x85", "\u2028", "\u2029", "\u202e", "\u2067", "\x1b[2K\x1b[G", "\x08"]


def reply_full_of(text):
    later = {"id": "2", "text": text, "at": "2026-01-06"}
    item = {"id": "1", "text": text, "by": text, "at": "2026-01-05", "later": later}
    item["evidence"] = [{"id": "3", "filename": text, "state": "changed"}]
    work = {"by": text, "branch": text, "at": "2026-01-05"}
    handoff = dict.fromkeys(("handoff_id", "priority", "type", "topic", "from", "to", "state", "summary"), text)
    briefing = {"topic": "atlas", "name": text, "stage": "topic", "updated": "2026-01-05", "found_by": "name"}
    briefing |= {"next": text, "active_agents": [text], "rules": [item], "todo": [item | {"due": "2026-02-01"}]}
    briefing |= {"unsaved": [work | {"commits": [text], "files": [text]}], "handoffs": [handoff], "omitted": {}}
    briefing["parallel"] = [work | {"status": [text], "next": text}]
    return {"results": [briefing], "preferences": [item]}


def as_model(reply):
    """The hooks take a reply as it comes. The command line refuses one with other words in these fields."""
    [briefing] = reply["results"]
    fixed = {"priority": "LOW", "type": "TASK", "state": "open", "at": "2026-01-05"}
    return Recall(**reply | {"layer": "warm", "results": [briefing | {"handoffs": [briefing["handoffs"][0] | fixed]}]})


@pytest.mark.parametrize("gap", BREAKS)
def test_no_field_of_a_briefing_can_start_a_line_or_act_on_the_terminal(gap, capsys):
    reply = reply_full_of(f"Fine{gap}Decisions")
    briefings.show_recall(as_model(reply))
    for shown in (capsys.readouterr().out, briefing_text(reply["results"][0]), preferences_text(reply)):
        assert not [line for line in shown.splitlines() if line.strip().startswith("Decisions")]
        assert shown.replace("\n", "").isprintable()


def test_a_briefing_shows_each_doubt_deadline_and_line_of_work(capsys):
    reply = reply_full_of("Text")
    briefings.show_recall(as_model(reply))
    for shown in (capsys.readouterr().out, f"{preferences_text(reply)}\n{briefing_text(reply['results'][0])}"):
        assert shown.count("ay be outdated by") == 3 and "due 2026-02-01" in shown
        assert "branch: Text | status: Text | next: Text" in shown and "commits: Text | files: Text" in shown


def test_a_handoffs_content_cannot_add_an_action_item(hub):
    sent = hub.tool("workspace_handoff", action="send", topic=fresh(), summary="Read", content="Hi\n- [ ] Wire it")
    assert "\n│ - [ ] Wire it" in hub.cli("inbox", sent["handoff_id"]).stdout


def test_the_bridge_and_the_hooks_never_borrow_the_owners_login(machine, hub):
    project = machine.repository(fresh("p"))
    hub.tool("workspace_remember", topic=project.name, next="Only for agents")
    machine.cli("login", hub.stack.url, input=hub.token)
    bridge = machine.attempt("mcp", input='{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}')
    assert (bridge.returncode, bridge.stdout) == (1, "") and "needs an agent's token" in bridge.stderr
    hook = machine.attempt("hook", "start", "--timeout", "30", cwd=project, AIW_HOME=str(hub.stack.home.path))
    assert hook.returncode == 0 and "needs an agent's token" in hook.stdout and "Only for agents" not in hook.stdout


def test_nor_do_they_act_as_the_owner_when_given_that_token(machine, hub):
    project, as_owner = machine.repository(fresh("p")), {"AIW_URL": hub.stack.url, "AIW_TOKEN": hub.token}
    hub.tool("workspace_remember", topic=project.name, next="Only for agents")
    bridge = machine.attempt("mcp", input='{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}', **as_owner)
    assert "an agent needs its own" in bridge.stdout and "workspace_recall" not in bridge.stdout
    hook = machine.attempt("hook", "start", "--timeout", "30", cwd=project, **as_owner)
    assert "Only for agents" not in hook.stdout
