"""Proves a connection by doing what the client will do: start the configured command and call a tool."""

import json
import subprocess
from collections.abc import Sequence

from ai_workspace import __version__
from ai_workspace.api.errors import SetupError

_SECONDS = 45


def prove(command: list[str], scopes: Sequence[str]) -> int:
    """Returns how many tools the agent has."""
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "ai-workspace", "version": __version__},
    }
    call = {"name": "workspace_topics", "arguments": {"limit": 1}}
    calls = {
        "initialize": hello,
        "tools/list": {},
        "tools/call": call if "memory:read" in scopes else {"name": "workspace_health", "arguments": {}},
    }
    lines = [json.dumps({"jsonrpc": "2.0", "id": name, "method": name, "params": p}) for name, p in calls.items()]
    try:
        done = subprocess.run(
            [*command, "--timeout", "3"], input="\n".join(lines).encode(), capture_output=True, timeout=_SECONDS
        )
        replies = {reply["id"]: reply for reply in map(json.loads, done.stdout.splitlines())}
        failures = [replies[name]["error"] for name in calls if "error" in replies[name]]
    except (OSError, subprocess.TimeoutExpired, ValueError, KeyError):
        raise SetupError("The bridge did not run, so nothing was changed. Install ai-workspace-hub again.") from None
    if not failures and replies["tools/call"]["result"].get("isError"):
        failures = [replies["tools/call"]["result"]["structuredContent"]]
    if failures:
        raise SetupError(f"The test call failed, so nothing was changed. {failures[0]['message']}")
    return len(replies["tools/list"]["result"]["tools"])
