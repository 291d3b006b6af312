"""Where each client keeps its servers, hooks and instructions, and in what form."""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ai_workspace.connect import credentials, formats
from ai_workspace.connect.edits import Edit

# The hook gives up by itself long before this. It only guards against a Python that cannot start.
_HOOK_SECONDS = 5


@dataclass(frozen=True)
class AgentClient:
    key: str
    title: str
    agent_name: str
    vendor: str
    config: Path | None = None
    hooks: Path | None = None
    instructions: str | None = None

    def command(self, job: str) -> list[str]:
        """Full paths, as clients start programs with a bare environment. -P keeps the project's own modules out."""
        saved = str(credentials.agent_file(self.key))
        dialect = [] if job == "mcp" else ["--client", self.key]
        return [sys.executable, "-P", "-m", formats.MODULE, job, *dialect, "--credentials", saved]

    def server_edit(self, *, present: bool) -> list[Edit]:
        if not self.config:
            return []
        program, *arguments = self.command("mcp")
        entry = {"command": program, "args": arguments}
        if self.key == "codex":
            edit, key = formats.edit_toml, "mcp_servers"
        else:
            edit, key, entry = formats.edit_json, "mcpServers", {"type": "stdio", **entry}

        def change(text: str) -> str:
            return edit(text, lambda config: formats.set_server(config, key, entry if present else None))

        return [Edit(self.config, "MCP server", change)]

    def hooks_edit(self, *, present: bool) -> list[Edit]:
        if not self.hooks or not (present or self.has_hooks()):
            return []
        events = ("sessionStart", "stop") if self.key == "cursor" else ("SessionStart", "Stop")
        entries = {
            event: self._hook(job) if present else None for event, job in zip(events, ("start", "stop"), strict=True)
        }

        def change(config: formats.Table) -> None:
            if self.key == "cursor" and present:
                config.setdefault("version", 1)
            formats.set_hooks(config, entries)

        return [Edit(self.hooks, "session hooks", lambda text: formats.edit_json(text, change))]

    def has_hooks(self) -> bool:
        try:
            return self.hooks is not None and formats.MODULE.encode() in self.hooks.read_bytes()
        except OSError:
            return False

    def _hook(self, job: str) -> dict[str, Any]:
        hook = {"command": shell_line(self.command(job)), "timeout": _HOOK_SECONDS}
        return hook if self.key == "cursor" else {"hooks": [{"type": "command", **hook}]}


def shell_line(command: list[str]) -> str:
    if sys.platform == "win32":
        return subprocess.list2cmdline([part.replace("\\", "/") for part in command])
    return shlex.join(command)


def agent_clients() -> dict[str, AgentClient]:
    home = Path.home()
    codex = Path(os.environ.get("CODEX_HOME") or home / ".codex")
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    claude_config, claude = Path(moved or home) / ".claude.json", Path(moved or home / ".claude")
    cursor = home / ".cursor"
    known = [
        AgentClient("codex", "Codex", "codex", "openai", codex / "config.toml", codex / "hooks.json", "AGENTS.md"),
        AgentClient(
            "claude", "Claude Code", "claude-code", "anthropic", claude_config, claude / "settings.json", "CLAUDE.md"
        ),
        AgentClient("cursor", "Cursor", "cursor", "cursor", cursor / "mcp.json", cursor / "hooks.json", "AGENTS.md"),
        AgentClient("aside", "Aside", "aside", "aside"),
        AgentClient("chatgpt", "ChatGPT", "chatgpt", "openai"),
    ]
    return {client.key: client for client in known}
