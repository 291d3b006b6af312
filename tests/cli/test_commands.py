import json
from pathlib import Path

import pytest

from ai_workspace.api.errors import SetupError
from ai_workspace.api.recall import Topics
from ai_workspace.common.client import read_as
from tests.memory.support import checkpoint, remember
from tests.support.hub import Hub, fresh

EXAMPLE = Path(__file__).parents[2] / "examples/checkpoint.json"


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_remember_revise_recall_and_topics(hub):
    topic, renamed = fresh(), fresh()
    output(
        hub.cli("remember", topic, "--decision", "Use [bold]SQLite[/]", "--todo", "하나", "--todo", "Add the limiter")
    )
    assert "Did you mean: Add the limiter" in output(
        hub.cli("remember", topic, "--done", "add limiter", "--done", "하나")
    )
    output(hub.cli("revise", "rename", topic, "--into", renamed))
    shown = output(hub.cli("recall", topic, "어디까지", "했지?"))
    assert shown.startswith(renamed) and "Use [bold]SQLite[/]" in shown and "하나" not in shown
    assert "done: 하나" in output(hub.cli("recall", topic, "--depth", "log"))
    assert json.loads(output(hub.cli("recall", topic, "--json"))) == hub.api("GET", "/recall", query=topic)
    assert renamed in output(hub.cli("topics"))
    assert hub.cli("revise", "forget", topic, stdin="n\n").returncode == 1
    assert hub.api("GET", "/recall", query=topic)["results"]


def test_stored_text_cannot_drive_the_terminal(hub):
    topic = fresh()
    remember(hub, topic, todo=["\x1b]0;title\x07\x1b[2Jcleared"])
    assert "\x1b" not in output(hub.cli("recall", topic))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_a_checkpoint_file_as_windows_saves_it(hub, encoding):
    saved = checkpoint(fresh(), todo=["견적서 보내기"])
    content = json.dumps(saved, ensure_ascii=False, indent=2).replace("\n", "\r\n").encode(encoding)
    assert output(hub.cli("checkpoint", stdin=content)).startswith("Saved")
    assert hub.tool("workspace_checkpoint", checkpoint=saved)["changed"] is False


def test_the_example_checkpoint_is_valid(hub):
    assert "exampleco-proposal" in output(hub.cli("checkpoint", stdin=EXAMPLE.read_bytes()))


def test_errors_go_to_standard_error_or_as_json_and_exit_with_one(hub):
    readable, scripted = hub.cli("checkpoint", stdin='{\n"version": }'), hub.cli("recall", "x", "--budget", 5, "--json")
    assert (readable.returncode, readable.stdout) == (1, "") and "line 2" in readable.stderr
    assert (scripted.returncode, json.loads(scripted.stdout)["field"]) == (1, "budget")


def test_a_reply_of_another_version_is_explained():
    with pytest.raises(SetupError, match="The call worked"):
        read_as(Topics, {"ok": True, "results": [{"topic": "atlas", "stage": "unheard of"}]})


def test_tokens_and_a_handoff(hub):
    topic, name = fresh(), fresh("a")
    assert output(hub.cli("token")).strip() == hub.token
    agent = Hub(hub.stack, output(hub.cli("token", "create", name)).strip())
    output(hub.cli("handoff", "send", "--topic", topic, "--to", name, "--summary", "Look", "--action-item", "Read it"))
    [handoff] = json.loads(output(agent.cli("inbox", "--topic", topic, "--json")))["results"]
    assert "is claimed" in output(agent.cli("handoff", "claim", handoff["handoff_id"]))
    assert "- [ ] Read it" in output(agent.cli("inbox", handoff["handoff_id"]))
    token_id = next(line.split()[0] for line in output(hub.cli("token", "list")).splitlines() if name in line)
    output(hub.cli("token", "revoke", token_id))
    assert agent.request("GET", "/health").status_code == 401


def test_status_tick_and_doctor(hub):
    assert "meilisearch" in output(hub.cli("status"))
    assert "promoted" in output(hub.cli("tick"))
    assert json.loads(output(hub.cli("doctor", "--json")))["ok"]
    refused = hub.cli("doctor", AIW_TOKEN="wrong")
    assert refused.returncode == 1 and "valid token" in refused.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_login_takes_a_token_file_as_windows_saves_it(hub, tmp_path, encoding):
    piped, config = f"{hub.token}\r\n".encode(encoding), str(tmp_path)
    assert "Logged in" in output(hub.cli("login", stdin=piped, AIW_TOKEN="", HOME=config, XDG_CONFIG_HOME=config))
