"""Sends what a transcript has gained since it was last read."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ai_workspace.connect import state
from ai_workspace.connect.chats import claude_code, codex
from ai_workspace.connect.chats.chat import Chat
from ai_workspace.connect.wire import Api, Json

# Progress is kept after each step, so a long transcript is caught up with over several short hooks.
_STEP_BYTES = 500_000


class _Unreported:
    def __init__(self) -> None:
        self.left_out = Counter[str]()

    def skip(self, where: str, why: str) -> None:
        """A hook has nobody to tell. `import` reports such lines."""


def send_new_lines(api: Api, topic: str, path: Path) -> None:
    key = f"{api.server.url} {path}"
    kept = state.read("transcripts", key)
    with path.open("rb") as file:
        opening = state.digest(file.readline(_STEP_BYTES))
        is_same_file = kept.get("opening") == opening and kept["offset"] <= path.stat().st_size
        chat = Chat.resumed(kept["chat"]) if is_same_file else Chat("", topic, path.name.partition(".jsonl")[0])
        offset = file.seek(kept["offset"] if is_same_file else 0)
        # The last line may be half written.
        while lines := [line for line in file.readlines(_STEP_BYTES) if line.endswith(b"\n")]:
            for record in chat.records(_messages(chat, lines), None, None):
                sent = {name: record["conversation"][name] for name in ("source", "session", "title", "messages")}
                api.post("/checkouts/chat", sent | {"topic": topic})
            offset = file.seek(offset + sum(map(len, lines)))
            state.write("transcripts", key, {"opening": opening, "offset": offset, "chat": chat.progress()})


def _messages(chat: Chat, raw_lines: list[bytes]) -> Iterator[Json]:
    lines = [("", line) for line in map(_parsed, raw_lines) if line]
    if not chat.source and any(codex.is_codex(line) for _, line in lines[:20]):
        chat.source = "codex"
    elif not chat.source and any(claude_code.is_claude_code(line) for _, line in lines[:20]):
        chat.source = "claude-code"
    if chat.source:
        yield from (codex if chat.source == "codex" else claude_code).messages(chat, lines, _Unreported())


def _parsed(line: bytes) -> Json | None:
    try:
        value = json.loads(line.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
