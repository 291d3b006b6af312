"""What clients' configs run: `ai-workspace mcp` and `ai-workspace hook`, without the time that loading the CLI takes.

These arguments are written into users' files, so they never change.
"""

import argparse
import sys
from pathlib import Path

from ai_workspace.connect import credentials


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ai_workspace.connect")
    parser.add_argument("job", choices=["mcp", "start", "stop"])
    parser.add_argument("--credentials", type=Path, required=True)
    parser.add_argument("--client", default="")
    parser.add_argument("--timeout", type=float)
    try:
        given = parser.parse_args()
    except SystemExit as stop:
        # To a client, argparse's status 2 means that the hook forbids stopping.
        sys.exit(1 if stop.code else 0)

    def server() -> credentials.Credentials:
        return credentials.require(given.credentials)

    if given.job == "mcp":
        from ai_workspace.connect.bridge import run_bridge

        run_bridge(server, given.timeout)
    else:
        from ai_workspace.connect.hooks import run_hook

        run_hook(given.job, given.client, server, given.timeout)


main()
