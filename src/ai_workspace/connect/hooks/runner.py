"""Runs one hook, and answers in the client's dialect. Whatever fails, it exits with 0, and soon."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import NoReturn

from ai_workspace.api.errors import HubError
from ai_workspace.connect import switches
from ai_workspace.connect.credentials import Credentials
from ai_workspace.connect.hooks.dialects import in_dialect, read_event

# Leaves room for Python to start within the two seconds that a hook may take.
TIMEOUT_SECONDS = 1.5
_AWAY = "The shared work memory (AI Workspace Hub) gave no briefing. {why} Try workspace_recall when you need it."


def run_hook(moment: str, client: str, server: Callable[[], Credentials], timeout: float | None = None) -> NoReturn:
    timeout = timeout or TIMEOUT_SECONDS
    text = ""

    def work() -> None:
        nonlocal text
        try:
            for answer in _answers(moment, client, server, timeout):
                text = answer
        except HubError as error:
            text = _AWAY.format(why=error.message) if moment == "start" else text
        except Exception as error:
            print(f"ai-workspace: the {moment} hook failed ({type(error).__name__}).", file=sys.stderr, flush=True)

    # A name lookup or an open stdin cannot be given a timeout, so the work is in a thread that is left behind.
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(timeout)
    try:
        if said := text:
            # As bytes, since a pipe on Windows would be given the local code page.
            sys.stdout.buffer.write(in_dialect(moment, client, said).encode(errors="replace") + b"\n")
            sys.stdout.buffer.flush()
    finally:
        os._exit(0)


def _answers(moment: str, client: str, server: Callable[[], Credentials], timeout: float) -> Iterator[str]:
    """Each is better than the one before, and the last one in time is given."""
    event = read_event(client)
    if switches.is_off_everywhere() or event.is_anothers or switches.is_off_in(event.folder):
        return
    if moment == "start":
        yield _AWAY.format(why="The server did not answer in time.")

    from ai_workspace.connect.wire import Api

    # Only this moment's module is loaded, which keeps the prompt hook quick.
    yield from import_module(f"{__package__}.{moment}").answers(Api(server(), timeout), event)
