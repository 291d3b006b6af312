"""Configs as people really keep them."""

import json
import sys
import tomllib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_workspace.api.errors import SetupError
from ai_workspace.common import instructions
from ai_workspace.connect.clients import AgentClient, windows_line

CODEX = AgentClient("codex", "Codex", "codex", "openai")
CLAUDE = AgentClient("claude", "Claude Code", "claude-code", "anthropic")


@pytest.fixture(autouse=True)
def scratch_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))


def set_server(client, path, present):
    [edit] = replace(client, config=path).server_edit(present=present)
    edit.apply()


def set_hooks(path, present):
    for edit in replace(CLAUDE, hooks=path).hooks_edit(present=present):
        edit.apply()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment\n",
        'model = "x"',
        '\ufeffmodel = "x"\r\n\r\n[tui]\r\ntheme = "dark"\r\n',
        '[mcp_servers.a]\ncommand = "a"\n\n[tui]\nx = 1\n\n[mcp_servers.b]\ncommand = "b"\n',
        '[mcp_servers.a]\ncommand = "a"\n[mcp_servers.a.env]\nKEY = "값"\n# about tui\n[tui]\nx = 1\n',
        '[mcp_servers]\na = { command = "a" }\n',
        'mcp_servers = { a = { command = "a" } }\nmodel = "x"\n',
    ],
)
def test_toml_keeps_its_meaning_and_its_comments(tmp_path, text):
    path = tmp_path / "config.toml"
    path.write_bytes(text.encode())
    before = tomllib.loads(text.removeprefix("\ufeff"))

    set_server(CODEX, path, True)
    after = tomllib.loads(path.read_text("utf-8-sig"))
    assert after["mcp_servers"].pop("ai-workspace")["args"][-1].endswith("codex.json")
    assert after == {"mcp_servers": {}} | before

    set_server(CODEX, path, False)
    assert path.read_bytes().split() == text.encode().split()


def test_what_the_user_added_to_our_entry_survives_a_repeat(tmp_path):
    path = tmp_path / "config.toml"
    set_server(CODEX, path, True)
    edited = path.read_text() + 'default_tools_approval_mode = "approve"\n'
    path.write_text(edited.replace("command = ", 'command = "/moved/python" # was '))
    set_server(CODEX, path, True)
    assert tomllib.loads(path.read_text()) == tomllib.loads(edited)


@pytest.mark.parametrize(
    "text", ['{\n\t"a": "한글"\n}\n', '\ufeff{\r\n    "mcpServers": {\r\n        "x": {}\r\n    }\r\n}', "{}"]
)
def test_json_comes_back_to_the_byte(tmp_path, text):
    path = tmp_path / "config.json"
    path.write_bytes(text.encode())
    path.chmod(0o640)
    set_server(CLAUDE, path, True)
    assert "ai-workspace" in json.loads(path.read_bytes())["mcpServers"]
    set_server(CLAUDE, path, False)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (text.encode(), 0o640)


@pytest.mark.parametrize(
    ("client", "content", "cause"),
    [
        (CLAUDE, b'{"mcpServers": {"ai-workspace": {"url": "http://nas.lan/mcp"}}}', "did not add"),
        (CLAUDE, b'{"mcpServers": {"ai-workspace": {"args": null}}}', "did not add"),
        (CLAUDE, b'{"mcpServers": []}', "`mcpServers`"),
        (CLAUDE, b"[]", "not a JSON object"),
        (CLAUDE, '{"a": "한글"}'.encode("cp949"), "not in UTF-8"),
        (CODEX, b'mcp_servers.a.command = "a"\nmodel = "x"\n', "cannot be edited safely"),
        (CODEX, b"model = \n", "line 1 is not valid TOML"),
    ],
)
def test_what_cannot_be_edited_is_named_and_left_alone(tmp_path, client, content, cause):
    path = tmp_path / "config"
    path.write_bytes(content)
    with pytest.raises(SetupError, match=cause):
        set_server(client, path, True)
    assert path.read_bytes() == content


def test_a_hook_that_the_user_put_beside_ours_stays(tmp_path):
    path, theirs = tmp_path / "settings.json", {"type": "command", "command": "say done"}
    set_hooks(path, True)
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append(theirs)
    path.write_text(json.dumps(settings))
    set_hooks(path, False)
    assert json.loads(path.read_text()) == {"hooks": {"Stop": [{"hooks": [theirs]}]}}


@given(st.text("a가# \n", max_size=12), st.text(r"a가\1 -", min_size=1, max_size=6))
def test_the_block_goes_in_once_and_comes_out_cleanly(text, topic):
    added = instructions.with_block(text, topic)
    assert instructions.topic_in(added) == topic
    assert instructions.with_block(added, topic) == added
    assert instructions.without_block(added) == text


def test_half_a_block_is_not_guessed_at():
    with pytest.raises(SetupError, match="markers"):
        instructions.with_block("<!-- ai-workspace:begin -->\nMy own notes\n", "atlas")


def test_a_repeat_updates_a_hooks_paths_and_keeps_what_the_user_added(tmp_path):
    path = tmp_path / "settings.json"
    set_hooks(path, True)
    edited = json.loads(path.read_text())
    [entry] = edited["hooks"]["SessionStart"]
    entry["matcher"], [hook] = "startup", entry["hooks"]
    hook |= {"command": f"NO_PROXY=nas {hook['command']} --timeout 4", "timeout": 9}
    path.write_text(json.dumps(edited).replace(sys.executable, "'/old place/python'").replace(str(tmp_path), "/old"))
    set_hooks(path, True)
    assert json.loads(path.read_text()) == edited


def test_a_repeat_keeps_the_servers_timeout(tmp_path):
    path = tmp_path / "config.toml"
    set_server(CODEX, path, True)
    path.write_text(edited := path.read_text().replace('.json"]', '.json", "--timeout", "60"]'))
    set_server(CODEX, path, True)
    assert path.read_text() == edited and "60" in edited


def test_a_repeat_adds_the_prompt_hook_to_those_of_an_earlier_release(tmp_path):
    path = tmp_path / "settings.json"
    set_hooks(path, True)
    whole = json.loads(path.read_text())
    path.write_text(json.dumps({"hooks": {event: whole["hooks"][event] for event in ("SessionStart", "Stop")}}))
    set_hooks(path, True)
    assert json.loads(path.read_text()) == whole and "UserPromptSubmit" in whole["hooks"]


def test_a_command_for_windows_means_the_same_in_each_of_its_shells():
    command = [r"C:\Users\KIMMIN~1\python.exe", "--credentials", r"C:\Users\Kim Min\a.json", r"D:\R&D(1)\민수"]
    assert (
        windows_line(command) == 'C:/Users/KIMMIN~1/python.exe --credentials "C:/Users/Kim Min/a.json" "D:/R&D(1)/민수"'
    )
