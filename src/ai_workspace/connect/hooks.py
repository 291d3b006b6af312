"""Runs one hook: reads the client's event, and answers in its dialect. Whatever fails, it exits with 0, and soon."""

import json
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from ai_workspace.common.errors import HubError
from ai_workspace.connect.credentials import Credentials

# Leaves room for Python to start within the two seconds that a hook may take.
TIMEOUT_SECONDS = 1.5
_AWAY = "The shared work memory (AI Workspace Hub) gave no briefing. {why} Try workspace_recall when you need it."


def run_hook(moment: str, client: str, server: Callable[[], Credentials], timeout: float | None = None) -> NoReturn:
    timeout = timeout or TIMEOUT_SECONDS
    text = _AWAY.format(why="The server did not answer in time.") if moment == "start" else ""

    def work() -> None:
        nonlocal text
        try:
            text = _text(moment, client, server, timeout)
        except HubError as error:
            text = text and _AWAY.format(why=error.message)
        except Exception as error:
            text = ""
            print(f"ai-workspace: the {moment} hook failed ({type(error).__name__}).", file=sys.stderr, flush=True)

    # A name lookup or an open stdin cannot be given a timeout, so the work is in a thread that is left behind.
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(timeout)
    try:
        if said := text:
            print(_in_dialect(moment, client, said), flush=True)
    finally:
        os._exit(0)


def _text(moment: str, client: str, server: Callable[[], Credentials], timeout: float) -> str:
    event = _event()
    # Cursor also runs the hooks in Claude Code's settings, and has its own.
    if client == "claude" and "cursor_version" in event:
        return ""
    is_continuation = event.get("stop_hook_active") or event.get("loop_count")
    if moment == "stop" and (is_continuation or event.get("status", "completed") != "completed"):
        return ""

    from ai_workspace.connect import reminders, wire
    from ai_workspace.connect.project import find_project

    folder = _folder(event)
    session = f"{client} {event.get('conversation_id') or event.get('session_id') or folder}"
    remind = reminders.opening if moment == "start" else reminders.closing
    return remind(partial(wire.get, server(), timeout=timeout), find_project(folder), session)


def _event() -> dict[str, Any]:
    try:
        event = {} if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read())
    except ValueError:
        return {}
    return event if isinstance(event, dict) else {}


def _folder(event: dict[str, Any]) -> Path:
    # Cursor runs the user's hooks from ~/.cursor, and names the workspace in the event.
    named = [event.get("cwd"), *(event.get("workspace_roots") or ()), os.environ.get("CURSOR_PROJECT_DIR")]
    return next((Path(each) for each in named if each and Path(each).is_dir()), Path.cwd())


def _in_dialect(moment: str, client: str, text: str) -> str:
    if client == "cursor":
        return json.dumps({"additional_context" if moment == "start" else "followup_message": text})
    if client not in ("claude", "codex"):
        return text
    if moment == "start":
        return json.dumps({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}})
    return json.dumps({"decision": "block", "reason": text})
