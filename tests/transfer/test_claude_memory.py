"""Claude Code's own memory folders."""

import re

from tests.connect.machine import Machine
from tests.support.hub import fresh
from tests.transfer.transcripts import claude_code, jsonl

INDEX = """\
# Memory
- [Testing](testing.md) — how to test

## Build
- Run `make dev` first,
  then the browser
- 배포는 화요일

```sh
make release

make tag
```
"""
FEEDBACK = "---\nname: testing\ndescription: No mocks\nmetadata:\n  type: feedback\n---\nUse the real database.\n"


def test_memory_and_chats_go_under_their_repositorys_topic_once(hub, run, tmp_path):
    machine, name = Machine(tmp_path / "home"), fresh("p")
    project = machine.repository(name, "acme")
    machine.git(project, "worktree", "add", "-q", "../side")
    (held_in := project.with_name("side") / "src").mkdir()
    folder = f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(project))}/memory"
    machine.write(f"{folder}/MEMORY.md", INDEX)
    machine.write(f"{folder}/testing.md", FEEDBACK)
    machine.write(".claude/projects/-gone/memory/MEMORY.md", "- Lost")
    chat = [line | {"cwd": str(held_in), "sessionId": name} for line in claude_code("")]
    machine.write(".claude/projects/side/s1.jsonl", jsonl(chat))
    claude = {"CLAUDE_CONFIG_DIR": str(machine.home / ".claude")}

    [skipped] = run("import", "claude", **claude)["skipped"]
    assert "--topic" in skipped["message"]
    [briefing] = hub.tool("workspace_recall", query=name)["results"]
    assert [item["text"] for item in briefing["rules"]] == ["No mocks\nUse the real database."]
    assert sorted(item["text"] for item in briefing["context"]) == [
        "Build: Run `make dev` first,\n  then the browser",
        "Build: ```sh\nmake release\n\nmake tag\n```",
        "Build: 배포는 화요일",
    ]
    assert name in [each["project"] for each in hub.api("GET", "/history/projects")["results"]]

    machine.write(f"{folder}/MEMORY.md", INDEX + "- One more")
    assert run("import", "claude-memory", **claude)["added"] == 1
