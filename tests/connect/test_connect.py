import json
import tomllib

import pytest
from mcp import Client, StdioServerParameters

from ai_workspace.common import instructions
from tests.support.commands import CHECKOUT
from tests.support.hub import Hub, fresh

CODEX = """\
# 내 설정
model = "gpt-5"  # keep me

[mcp_servers.other]
command = "npx"
args = [ "-y", "other" ]

[projects."/code/app"]
trust_level = "trusted"
"""
HOOKS = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}, indent=4) + "\n"


def active_tokens(hub, name):
    return [each for each in hub.api("GET", "/tokens")["results"] if each["name"] == name and not each["revoked_at"]]


def test_login_is_checked_saved_privately_and_sent_to_no_other_server(machine, hub):
    refused = machine.attempt("login", hub.stack.url, input="wrong\n")
    assert refused.returncode == 1 and "refused this token" in refused.stderr and not machine.files()

    assert machine.cli("login", f"{hub.stack.url}/mcp", input=f"{hub.token}\n")["name"] == "owner"
    [saved] = machine.files()
    assert (machine.home / saved).stat().st_mode & 0o777 == 0o600
    assert machine.cli("topics")["ok"]
    elsewhere = machine.attempt("topics", AIW_URL=hub.stack.url.replace("127.0.0.1", "localhost"))
    assert "ai-workspace login" in elsewhere.stderr

    machine.cli("login", "--undo")
    assert not machine.files()


@pytest.mark.anyio
async def test_codex_is_connected_once_and_undone_to_the_byte(owners, machine, hub):
    name, project = fresh("codex"), owners.repository(fresh("p"))
    config = owners.write(".codex/config.toml", CODEX)
    owners.write(".codex/hooks.json", HOOKS)
    (project / "AGENTS.md").write_bytes("\ufeff# 규칙\r\nRun the tests.".encode())
    before = owners.files()
    command = ("connect", "codex", "--name", name, "--hooks", "--instructions", "--capability", "code")

    planned = owners.cli(*command, "--dry-run", cwd=project)
    assert (owners.files(), active_tokens(hub, name)) == (before, [])
    made = owners.cli(*command, cwd=project)
    assert made["changes"] == planned["changes"] and len(made["changes"]) == 3 and made["tools"] == 15
    [token] = active_tokens(hub, name)
    assert (token["vendor"], token["capabilities"]) == ("openai", ["code"])
    assert "aiw_" not in config.read_text() and "# keep me" in config.read_text()
    assert f"`{project.name}`" in (project / "AGENTS.md").read_text()

    entry = tomllib.loads(config.read_text())["mcp_servers"]["ai-workspace"]
    async with Client(StdioServerParameters(**entry, env=machine.environment)) as codex:
        await codex.call_tool("workspace_remember", {"topic": project.name, "status": ["초안 완료"]})
    assert hub.tool("workspace_recall", query=project.name)["results"][0]["status"][0]["by"] == name

    connected = owners.files()
    again = machine.cli("connect", "codex", cwd=project)
    assert (again["token"], again["changes"], again["hooks"]) == ("kept", [], True)
    assert owners.files() == connected

    owners.cli("connect", "codex", "--undo")
    assert (owners.files(), active_tokens(hub, name)) == (before, [])


def test_claude_code_gets_hooks_that_run_as_written(owners, hub):
    project = owners.repository(fresh("p"))
    hub.tool("workspace_remember", topic=project.name, next="Ship it")
    dotfile = owners.write("dotfiles/claude.json", '{\n  "numStartups": 4,\n  "cut": "\\ud83d"\n}')
    (owners.home / ".claude.json").symlink_to(dotfile)
    before = owners.files()

    owners.cli("connect", "claude", "--name", fresh(), "--hooks", "--instructions", cwd=project)
    assert json.loads(dotfile.read_text())["mcpServers"]["ai-workspace"]["type"] == "stdio"
    [hook] = owners.read_json(".claude/settings.json")["hooks"]["SessionStart"][0]["hooks"]
    (project / "json.py").write_text("raise SystemExit('a project module was imported')")
    said = owners.shell(f"{hook['command']} --timeout 30", project)
    assert "Next: Ship it" in json.loads(said)["hookSpecificOutput"]["additionalContext"]

    (project / "json.py").unlink()
    owners.cli("connect", "claude", "--undo")
    assert owners.files() == before


def test_new_scopes_replace_the_token_and_a_shared_block_stays_for_the_other_client(owners, hub):
    name, project = fresh(), owners.repository(fresh("p"))
    owners.cli("connect", "cursor", "--name", name, "--hooks", "--topic", "고객 제안서", cwd=project)
    hooks = owners.read_json(".cursor/hooks.json")
    assert hooks["version"] == 1 and "--client cursor" in hooks["hooks"]["sessionStart"][0]["command"]

    owners.cli("connect", "cursor", "--scope", "memory:read", "--no-hooks")
    assert [token["scopes"] for token in active_tokens(hub, name)] == [["memory:read"]]
    assert not (owners.home / ".cursor/hooks.json").exists()

    owners.cli("connect", "codex", "--name", fresh(), "--instructions", cwd=project)
    owners.cli("connect", "cursor", "--undo")
    assert "`고객 제안서`" in (project / "AGENTS.md").read_text()
    assert not list((owners.home / ".cursor").iterdir())


def test_gemini_gets_its_server_and_hooks_in_one_file_and_a_block_that_is_no_namesakes(owners, hub, hook):
    name = fresh("p")
    hook("start", owners.repository(name, "larkspur"))
    project = owners.repository(name, "quillon")
    owners.write(".gemini/settings.json", '{\n  "theme": "dark"\n}\n')
    before = owners.files()

    owners.cli("connect", "gemini", "--name", fresh(), "--hooks", "--instructions", cwd=project)
    settings = owners.read_json(".gemini/settings.json")
    assert settings["mcpServers"]["ai-workspace"].keys() == {"command", "args"}
    assert list(settings["hooks"]) == ["SessionStart", "BeforeAgent", "AfterAgent"]
    [start] = settings["hooks"]["SessionStart"][0]["hooks"]
    topic = instructions.topic_in((project / "GEMINI.md").read_text())
    assert start["timeout"] == 5000 and topic.startswith(f"{name}-")
    assert f'the topic \\"{topic}\\"' in owners.shell(f"{start['command']} --timeout 30", project)

    owners.cli("connect", "gemini", "--undo")
    assert owners.files() == before


@pytest.mark.parametrize(
    ("client", "file", "enabling"),
    [
        ("claude", ".claude/settings.json", '{"enabledPlugins": {"ai-workspace@ai-workspace-hub": true}}'),
        ("codex", ".codex/config.toml", '[plugins."ai-workspace@ai-workspace-hub"]\nenabled = true\n'),
    ],
)
def test_a_plugin_needs_only_a_token_and_its_commands_run_as_written(owners, hub, client, file, enabling):
    project, plugin = owners.repository(fresh("p")), CHECKOUT / "plugins/ai-workspace"
    hub.tool("workspace_remember", topic=project.name, next="Ship it")
    owners.write(file, enabling)
    assert owners.cli("connect", client, "--name", fresh(), "--hooks")["changes"] == []

    manifest = json.loads((plugin / f".{client}-plugin/plugin.json").read_text())
    server = json.loads((plugin / manifest["mcpServers"]).read_text())["mcpServers"]["ai-workspace"]
    listing = """echo '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}' | """
    assert "workspace_recall" in owners.shell(listing + " ".join([server["command"], *server["args"]]), project)
    [start] = json.loads((plugin / manifest["hooks"]).read_text())["hooks"]["SessionStart"][0]["hooks"]
    assert "Next: Ship it" in owners.shell(f"{start['command']} --timeout 30", project)

    own_hooks = ".claude/settings.json" if client == "claude" else ".codex/hooks.json"
    owners.write(own_hooks, '{"hooks": {"Stop": [{"command": "python -P -m ai_workspace.connect stop"}]}}')
    assert owners.shell(start["command"], project) == ""


def test_a_file_that_cannot_be_edited_stops_everything(owners, hub):
    name = fresh()
    owners.write(".cursor/hooks.json", '{\n  // mine\n  "version": 1\n}')
    before = owners.files()
    done = owners.attempt("connect", "cursor", "--name", name, "--hooks")
    assert done.returncode == 1 and "hooks.json: line 2 is not plain JSON" in done.stderr
    assert (owners.files(), active_tokens(hub, name)) == (before, [])


def test_a_failed_test_call_leaves_no_token_and_no_file(machine, public_hub):
    name = fresh()
    with public_hub.without("memory"):
        done = machine.attempt(
            "connect", "codex", "--name", name, AIW_URL=public_hub.stack.url, AIW_TOKEN=public_hub.token
        )
    assert done.returncode == 1 and "memory service is not answering" in done.stderr
    assert (machine.files(), active_tokens(public_hub, name)) == ({}, [])


def test_undo_sends_no_token_to_a_server_it_is_not_for(owners, hub):
    name = fresh()
    owners.cli("connect", "aside", "--name", name)
    undone = owners.cli("connect", "aside", "--undo", AIW_URL=hub.stack.url.replace("127.0.0.1", "localhost"))
    assert undone["token"] == "left" and "was not revoked" in undone["warnings"][0]
    assert (owners.files(), len(active_tokens(hub, name))) == ({}, 1)


def test_clients_with_no_file_get_steps(owners, hub, public_hub):
    aside = owners.attempt("connect", "aside", "--name", fresh()).stdout
    assert "ai_workspace.connect mcp" in aside and f"{hub.stack.url}/mcp" in aside

    tunnel = "\n".join(owners.cli("connect", "chatgpt", "--name", fresh())["steps"])
    token = tunnel.partition("AIW_TUNNEL_TOKEN=")[2].split()[0]
    assert Hub(hub.stack, token).api("GET", "/whoami")["scopes"] == ["documents:read", "memory:read"]

    oauth = owners.cli("connect", "chatgpt", AIW_URL=public_hub.stack.url, AIW_TOKEN=public_hub.token)
    assert (oauth["token"], oauth["warnings"]) == ("oauth", []) and f"{public_hub.stack.url}/mcp" in oauth["steps"][1]


def test_an_agent_can_follow_the_set_up_page(machine, hub):
    page = Hub(hub.stack, "").http.get("/connect.md")
    assert page.headers["Content-Type"].startswith("text/markdown") and "aiw_" not in page.text
    name, project = fresh(), machine.repository(fresh("p"))
    machine.cli("login", hub.stack.url, input=hub.token)

    commands = [part.partition("```")[0] for part in page.text.split("```sh\n")[1:]]
    script = "\n".join(commands[1:]).replace("--vendor VENDOR", f"--vendor acme --name {name}")
    script = script.replace("CLIENT", "codex").replace("PROJECT", project.name)
    machine.shell(script, project)

    assert [(t["vendor"], t["capabilities"]) for t in active_tokens(hub, name)] == [("acme", ["code", "shell"])]
    assert hub.tool("workspace_recall", query=project.name)["results"][0]["context"][0]["by"] == name


@pytest.mark.parametrize(
    ("headers", "address"),
    [
        ({"Host": "nas.lan:8765"}, "http://nas.lan:8765/mcp"),
        ({"X-Forwarded-Host": "hub.example", "X-Forwarded-Proto": "https"}, "https://hub.example/mcp"),
        ({"X-Forwarded-Host": "x; touch y"}, "http://localhost:8765/mcp"),
    ],
)
def test_the_set_up_page_names_the_address_it_was_reached_at(hub, headers, address):
    assert address in Hub(hub.stack, "").http.get("/connect.md", headers=headers).text
