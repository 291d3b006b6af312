"""Where each client keeps its servers, hooks and instructions, and in what form."""

import json
import os
import re
import shlex
import sys
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ai_workspace.connect import credentials, formats
from ai_workspace.connect.edits import Edit
from ai_workspace.connect.homes import MODULE, has_our_hooks, home_of, hooks_file

# The hook gives up by itself long before this. It only guards against a Python that cannot start.
_HOOK_SECONDS = 5
_PLUGIN = f"{formats.SERVER_NAME}@"
_EVENTS = {
    "claude": {"start": "SessionStart", "prompt": "UserPromptSubmit", "stop": "Stop"},
    "codex": {"start": "SessionStart", "prompt": "UserPromptSubmit", "stop": "Stop"},
    "gemini": {"start": "SessionStart", "prompt": "BeforeAgent", "stop": "AfterAgent"},
    # Cursor's hook at a prompt cannot add to it.
    "cursor": {"start": "sessionStart", "stop": "stop"},
}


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
        return [sys.executable, "-P", "-m", MODULE, job, *dialect, "--credentials", saved]

    def server_edit(self, *, present: bool) -> list[Edit]:
        if not self.config:
            return []
        program, *arguments = self.command("mcp")
        entry = {"command": program, "args": arguments}
        if self.key == "codex":
            edit, key = formats.edit_toml, "mcp_servers"
        else:
            edit, key = formats.edit_json, "mcpServers"
            entry = entry if self.key == "gemini" else {"type": "stdio", **entry}

        def change(text: str) -> str:
            return edit(text, lambda config: formats.set_server(config, key, entry if present else None))

        return [Edit(self.config, "MCP server", change)]

    def hooks_edit(self, *, present: bool) -> list[Edit]:
        if not self.hooks or not (present or self.has_hooks()):
            return []
        entries = {event: self._hook(job) if present else None for job, event in _EVENTS[self.key].items()}

        def change(config: formats.Table) -> None:
            if self.key == "cursor" and present:
                config.setdefault("version", 1)
            formats.set_hooks(config, entries)

        return [Edit(self.hooks, "session hooks", lambda text: formats.edit_json(text, change))]

    def has_hooks(self) -> bool:
        return self.hooks is not None and has_our_hooks(self.hooks)

    def has_plugin(self) -> bool:
        """The plugin brings the server and the hooks, and needs only a token."""
        with suppress(OSError, ValueError, AttributeError):
            if self.key == "claude" and self.hooks:
                enabled = json.loads(self.hooks.read_bytes()).get("enabledPlugins", {})
                return any(name.startswith(_PLUGIN) and is_on for name, is_on in enabled.items())
            if self.key == "codex" and self.config:
                plugins = tomllib.loads(self.config.read_text("utf-8-sig")).get("plugins", {})
                return any(name.startswith(_PLUGIN) and each.get("enabled", True) for name, each in plugins.items())
        return False

    def _hook(self, job: str) -> dict[str, Any]:
        # Gemini CLI counts in milliseconds.
        timeout = _HOOK_SECONDS * (1000 if self.key == "gemini" else 1)
        hook = {"command": shell_line(self.command(job)), "timeout": timeout}
        return hook if self.key == "cursor" else {"hooks": [{"type": "command", **hook}]}


def shell_line(command: list[str]) -> str:
    if sys.platform == "win32":
        return windows_line([_without_spaces(command[0]), *command[1:]])
    return shlex.join(command)


def windows_line(command: list[str]) -> str:
    """Means the same to cmd, PowerShell and Git Bash, any of which a client may use."""
    parts = (part.replace("\\", "/") for part in command)
    return " ".join(part if re.fullmatch(r"[\w./:~-]+", part) else f'"{part}"' for part in parts)


if sys.platform == "win32":

    def _without_spaces(program: str) -> str:
        """PowerShell takes a quoted program for a string, so its short name is used."""
        import ctypes

        short = ctypes.create_unicode_buffer(1024)
        found = " " in program and ctypes.windll.kernel32.GetShortPathNameW(program, short, len(short))
        return short.value if found else program


def agent_clients() -> dict[str, AgentClient]:
    codex, cursor = home_of("codex") / "config.toml", home_of("cursor") / "mcp.json"
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    known = [
        AgentClient("codex", "Codex", "codex", "openai", codex, hooks_file("codex"), "AGENTS.md"),
        AgentClient("claude", "Claude Code", "claude-code", "anthropic", claude, hooks_file("claude"), "CLAUDE.md"),
        AgentClient("cursor", "Cursor", "cursor", "cursor", cursor, hooks_file("cursor"), "AGENTS.md"),
        AgentClient(
            "gemini", "Gemini CLI", "gemini", "google", hooks_file("gemini"), hooks_file("gemini"), "GEMINI.md"
        ),
        AgentClient("aside", "Aside", "aside", "aside"),
        AgentClient("chatgpt", "ChatGPT", "chatgpt", "openai"),
    ]
    return {client.key: client for client in known}
