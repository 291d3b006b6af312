"""Where each client keeps its settings."""

import os
from pathlib import Path

MODULE = "ai_workspace.connect"


def home_of(client: str) -> Path:
    if client == "gemini":
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    moved = os.environ.get({"codex": "CODEX_HOME", "claude": "CLAUDE_CONFIG_DIR"}.get(client, ""))
    return Path(moved) if moved else Path.home() / f".{client}"


def hooks_file(client: str) -> Path:
    return home_of(client) / ("settings.json" if client in ("claude", "gemini") else "hooks.json")


def has_our_hooks(path: Path) -> bool:
    try:
        return f" -m {MODULE} ".encode() in path.read_bytes()
    except OSError:
        return False
