"""What clients' configs run: `ai-workspace mcp` and `ai-workspace hook`, without the time that loading the CLI takes.

These arguments are written into users' files, so they never change.
"""

import argparse
import sys
from pathlib import Path

from ai_workspace.connect import credentials


def main() -> None:
    parser = argparse.ArgumentParser(prog="ai-workspace-agent")
    parser.add_argument("job", choices=["mcp", "start", "prompt", "stop"])
    parser.add_argument("--credentials", type=Path, help="Default: the token that `connect` made for --client.")
    parser.add_argument("--client", default="")
    parser.add_argument("--plugin", action="store_true", help="Leave the work to hooks in the client's own settings.")
    parser.add_argument("--timeout", type=float)
    try:
        given = parser.parse_args()
        if not (given.credentials or given.client):
            parser.error("give --client or --credentials")
    except SystemExit as stop:
        # To a client, argparse's status 2 means that the hook forbids what the user is doing.
        sys.exit(1 if stop.code and "mcp" in sys.argv[1:2] else 0)

    def server() -> credentials.Credentials:
        return credentials.require(given.credentials or credentials.agent_file(given.client))

    if given.job == "mcp":
        from ai_workspace.connect.bridge import run_bridge

        run_bridge(server, given.timeout)
    elif not (given.plugin and _has_own_hooks(given.client)):
        from ai_workspace.connect.hooks.runner import run_hook

        run_hook(given.job, given.client, server, given.timeout)


def _has_own_hooks(client: str) -> bool:
    from ai_workspace.connect.homes import has_our_hooks, hooks_file

    return has_our_hooks(hooks_file(client))
