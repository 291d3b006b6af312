"""The real clients, with a mock for the model. Run: python -m tests.clients.real PATH_TO_CLAUDE PATH_TO_CODEX"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.clients.model import mock_model
from tests.connect.machine import Machine
from tests.support.commands import CHECKOUT, attempt, run
from tests.support.hub import eventually
from tests.support.stacks import MEMORY_ONLY, running_hub

CODEX_CONFIG = """\
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
"""


def laptop(home, model):
    """Whatever a client would send anywhere else goes to the mock, which refuses it."""
    machine = Machine(
        home,
        PATH=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        **dict.fromkeys(("ANTHROPIC_BASE_URL", "HTTP_PROXY", "HTTPS_PROXY"), model.url),
        NO_PROXY="127.0.0.1",
        ANTHROPIC_API_KEY="mock",
        ENABLE_TOOL_SEARCH="false",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )
    machine.write(".codex/config.toml", CODEX_CONFIG.format(url=model.url))
    # Codex runs hooks in a login shell.
    machine.write(".profile", f"export PATH={shlex.quote(machine.environment['PATH'])}\n")
    machine.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
    return machine


def trust_hooks(machine, codex, project):
    """Approves the plugin's hooks in this throwaway home, through the calls that Codex gives its front ends."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([codex, "app-server"], env=machine.environment, text=True, **pipes) as server:

        def call(method, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            return next(each for each in map(json.loads, server.stdout) if each.get("id") == method)["result"]

        def hooks():
            return call("hooks/list", cwds=[str(project)])["data"][0]["hooks"]

        call("initialize", clientInfo={"name": "test", "version": "1"})
        approved = {each["key"]: {"trusted_hash": each["currentHash"]} for each in hooks()}
        call("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": approved, "mergeStrategy": "upsert"}])
        states = [each["trustStatus"] for each in hooks()]
        server.terminate()
    assert states == ["trusted"] * 3, states


def main(claude, codex):
    with running_hub(MEMORY_ONLY, AIW_COLD="true") as hub, mock_model() as model, TemporaryDirectory() as home:
        machine = laptop(Path(home), model)
        project = machine.repository("parser", "acme")
        options = {"cwd": project, "env": machine.environment, "timeout": 120}
        for client, program, verb in (("claude", claude, "install"), ("codex", codex, "add")):
            run(program, "plugin", "marketplace", "add", CHECKOUT, **options)
            run(program, "plugin", verb, "ai-workspace@ai-workspace-hub", **options)
            assert machine.cli("connect", client, AIW_URL=hub.stack.url, AIW_TOKEN=hub.token)["plugin"]
        trust_hooks(machine, codex, project)
        hub.tool("workspace_remember", topic="parser", next="Start the parser")
        print("Both installed the plugin.")

        allowed = ["--allowedTools", "Bash(git commit:*)", "Bash(sleep:*)", "mcp__plugin_ai-workspace_ai-workspace"]
        commit = ("Bash", {"command": "git commit --allow-empty -m 'Write the PEG grammar'"})
        model.script += [("workspace_remember", {"topic": "parser", "decisions": ["Use a PEG"]}), commit]
        model.script.append(lambda: killed.kill())
        command = [claude, "-p", "Write the grammar", *allowed]
        with subprocess.Popen(command, cwd=project, env=machine.environment, stdin=subprocess.DEVNULL) as killed:
            assert killed.wait(120) == -9
        assert "Next: Start the parser" in model.requests[0]
        found = eventually(
            lambda: (now := hub.tool("workspace_recall", query="parser")["results"][0]).get("unsaved") and now
        )
        assert found["decisions"][0]["by"] == found["unsaved"][0]["by"] == "claude-code"
        print("Claude Code got the briefing, saved a note and was killed. Its bridge reported its commit.")

        model.requests.clear()
        model.script += [("workspace_recall", {"query": "parser"}), "The grammar is written."]
        log = attempt(codex, "exec", "Where did we leave off?", **options).stderr
        assert "Write the PEG grammar" in model.requests[0], log
        assert "found_by" in model.requests[1], json.loads(model.requests[1])["input"][-2:]
        assert hub.api("GET", "/history/projects")["results"][0]["sources"] == ["claude-code", "codex"]
        print("Codex's briefing showed that commit, and it called a tool. Both chats are in the history.")

        # Each commits in the middle of its one turn, and must not be asked for another.
        for number, command in enumerate([[claude, "-p", "Go on"], [codex, "exec", "Go on"]]):
            model.requests.clear()
            model.script.append(lambda number=number: machine.commit(project, f"Step {number}"))
            run(*command, **options)
            assert len(model.requests) == 1, len(model.requests)
        print("Neither script was asked for another turn.")


if __name__ == "__main__":
    main(*sys.argv[1:])
