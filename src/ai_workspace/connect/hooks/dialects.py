"""How each client tells of an event, and how it takes an answer."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

_EVENT_NAMES = {"start": "SessionStart", "prompt": "UserPromptSubmit"}
_GEMINI_NAMES = {"start": "SessionStart", "prompt": "BeforeAgent"}
_FIRST_LINE_BYTES = 1 << 20


class Event(NamedTuple):
    client: str
    fields: dict[str, Any]

    def text(self, *names: str) -> str:
        """The first of these fields that is a text."""
        return next((value for name in names if isinstance(value := self.fields.get(name), str) and value), "")

    @property
    def folder(self) -> Path:
        # Cursor runs the user's hooks from ~/.cursor, and names the workspace in the event.
        roots = self.fields.get("workspace_roots")
        named = [self.text("cwd"), *(roots if isinstance(roots, list) else ()), os.environ.get("CURSOR_PROJECT_DIR")]
        found = (Path(each) for each in named if each and isinstance(each, str) and Path(each).is_dir())
        return next(found, Path.cwd()).resolve()

    @property
    def session_key(self) -> str:
        """A chat that moves to another repository has another topic there."""
        folder = self.folder
        top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
        return f"{self.client} {self.text('conversation_id', 'session_id')} {top}"

    @property
    def is_anothers(self) -> bool:
        """Cursor also runs the hooks in Claude Code's settings, and has its own."""
        return self.client == "claude" and "cursor_version" in self.fields

    def allows_another_turn(self, *, is_first_stop: bool) -> bool:
        """Not after an interrupted turn, a turn that a hook asked for, or the one turn of a script."""
        fields = self.fields
        if (
            fields.get("stop_hook_active")
            or fields.get("loop_count")
            or fields.get("status") not in (None, "completed")
        ):
            return False
        if os.environ.get("CI", "").lower() not in ("", "0", "false"):
            return False
        if self.client == "gemini":
            # `gemini -p` gives no sign of itself.
            return not is_first_stop
        is_claude_script = self.client != "codex" and os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")
        return not (is_claude_script or self._is_codex_script())

    def _is_codex_script(self) -> bool:
        # Only `codex exec --ephemeral` keeps no transcript.
        if self.client == "codex" and self.fields.get("transcript_path", "") is None:
            return True
        with (
            suppress(OSError, ValueError, KeyError, TypeError),
            Path(self.text("transcript_path")).open("rb") as transcript,
        ):
            return bool(json.loads(transcript.readline(_FIRST_LINE_BYTES))["payload"]["source"] == "exec")
        return False


def read_event(client: str) -> Event:
    try:
        fields = {} if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        fields = {}
    return Event(client, fields if isinstance(fields, dict) else {})


def in_dialect(moment: str, client: str, text: str) -> str:
    if client == "cursor":
        return json.dumps({"followup_message" if moment == "stop" else "additional_context": text})
    if client not in ("claude", "codex", "gemini"):
        return text
    if moment == "stop":
        return json.dumps({"decision": "deny" if client == "gemini" else "block", "reason": text})
    name = (_GEMINI_NAMES if client == "gemini" else _EVENT_NAMES)[moment]
    return json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})
