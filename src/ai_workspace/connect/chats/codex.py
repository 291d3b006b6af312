"""Codex's rollout files."""

import re
from collections.abc import Iterable, Iterator

from ai_workspace.connect.chats.chat import (
    INJECTED,
    TOOLS,
    Chat,
    Report,
    folder_name,
    revision_of,
    without_added_blocks,
    without_injections,
)
from ai_workspace.connect.wire import Json

_INJECTED = re.compile(r"\s*(?:# AGENTS\.md instructions|</?image\b[^>]*>\s*$)")
# An editor puts the open files and the selection before it.
_BEFORE_REQUEST = re.compile(r"\A(?:# .*\n)?## My request for Codex:", re.DOTALL)
_EVENT_SPEAKERS = {"user_message": "user", "agent_message": "assistant"}


def is_codex(line: Json) -> bool:
    return "payload" in line or "record_type" in line or {"id", "timestamp", "instructions"} <= line.keys()


def messages(chat: Chat, lines: Iterable[tuple[str, Json]], report: Report) -> Iterator[Json]:
    """Most of what is said is logged twice, as the model saw it and as an event. The first of the two counts."""
    for where, line in () if chat.is_subagents else lines:
        # Early versions wrote items with no envelope.
        kind, item = (line.get("type"), line["payload"]) if "payload" in line else ("response_item", line)
        try:
            chat.note_time(line.get("timestamp"))
            if chat.folder is None and (kind == "session_meta" or "instructions" in line):
                chat.folder = str(item.get("cwd") or "")
                if "subagent" in str(item.get("source")):
                    report.left_out["sessions of subagents"] += 1
                    chat.is_subagents = True
                    return
                chat.session, chat.project = (
                    str(item.get("id") or chat.session),
                    folder_name(item.get("cwd")) or chat.project,
                )
            speaker, text = _said(kind, item, report)
        except (AttributeError, KeyError, TypeError):
            report.skip(where, "This line is not in the form that Codex writes.")
            continue
        # Line numbers would shift when Codex rewrites the file.
        digest = revision_of(speaker, text)[:16] if text else ""
        if text and chat.unpaired.pop(digest, kind) == kind:
            chat.unpaired = dict(list(chat.unpaired.items())[-8:]) | {digest: str(kind)}
            chat.repeats[digest] = chat.repeats.get(digest, 0) + 1
            yield chat.message(f"{digest}-{chat.repeats[digest]}", speaker, text, None)


def _said(kind: object, item: Json, report: Report) -> tuple[str, str]:
    if kind == "event_msg" and item.get("type") in _EVENT_SPEAKERS:
        speaker, blocks = _EVENT_SPEAKERS[item["type"]], [item["message"]]
    elif kind == "response_item" and item.get("type") == "message":
        speaker, content = item["role"], item["content"]
        content = [{"text": content}] if isinstance(content, str) else content
        # Newer versions say where each block came from.
        origins = (item.get("internal_chat_message_metadata_passthrough") or {}).get("content_item_metadata") or ()
        harness = {
            at for at, each in enumerate(origins) if ((each or {}).get("provenance") or {}).get("type") == "harness"
        }
        blocks = ["" if at in harness else block["text"] for at, block in enumerate(content) if "text" in block]
    else:
        report.left_out[TOOLS] += kind == "response_item" and "type" in item
        return "", ""
    if speaker == "assistant":
        return speaker, without_added_blocks("\n".join(blocks))
    typed = ["" if speaker != "user" or _INJECTED.match(block) else _typed(block) for block in blocks]
    report.left_out[INJECTED] += sum(
        not text or text != block.strip() for text, block in zip(typed, blocks, strict=True)
    )
    return speaker, "\n".join(filter(None, typed))


def _typed(block: str) -> str:
    return without_injections(_BEFORE_REQUEST.sub("", without_added_blocks(block)))
