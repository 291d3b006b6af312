"""`ai-workspace serve`."""

import os
import signal
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from ai_workspace.api.errors import SetupError
from ai_workspace.cli.output import say


def serve() -> None:
    """Run the whole stack as local processes, in the foreground. Ctrl-C stops it."""
    refuse_on_windows()

    from ai_workspace.cli.local.home import Home
    from ai_workspace.cli.local.stack import Stack

    home = Home.from_environment()
    say(f"Starting in {home.path}")
    with stopped_by_signals(), suppress(KeyboardInterrupt), Stack(home, owner_settings()) as stack:
        say(f"Ready. MCP: {stack.url}/mcp   API reference: {stack.url}/docs", "green")
        say(f"Documents: {stack.layout.documents}\nLogs: {home.logs}\nThe owner token: make token")
        while stack.supervisor.is_running:
            time.sleep(1)
        raise SetupError(f"The supervisor ended. See {home.logs / 'supervisord.log'}.")


def refuse_on_windows() -> None:
    if os.name == "nt":
        raise SetupError("The server does not run on Windows itself. Use Docker or WSL.")


def owner_settings() -> Mapping[str, str]:
    return {name: value for name, value in os.environ.items() if name.startswith("AIW_")}


@contextmanager
def stopped_by_signals() -> Iterator[None]:
    """Treats each way of asking to stop like one Ctrl-C, so that the stack is always shut down in order."""
    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def interrupt(*_: object) -> None:
        for each in signals:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt

    # Under nohup, a closed terminal must not stop it.
    handled = [each for each in signals if each != signal.SIGHUP or signal.getsignal(each) != signal.SIG_IGN]
    before = {each: signal.signal(each, interrupt) for each in handled}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
