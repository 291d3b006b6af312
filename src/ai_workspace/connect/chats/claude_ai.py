"""The conversations in a Claude.ai data export."""

from collections.abc import Iterator

from ai_workspace.connect.chats.chat import TOOLS, Chat, Report, revision_of
from ai_workspace.connect.wire import Json

_SPEAKERS = {"human": "user", "user": "user", "assistant": "assistant"}


def chat_of(conversation: Json) -> Chat:
    chat = Chat("claude-ai", "claude-ai", str(conversation["uuid"]), str(conversation.get("name") or ""))
    chat.note_time(conversation.get("created_at"))
    return chat


def facts(conversation: Json) -> tuple[object, ...]:
    return conversation.get("updated_at"), len(conversation["chat_messages"])


def messages(chat: Chat, conversation: Json, report: Report) -> Iterator[Json]:
    artifacts: dict[str, tuple[str, str]] = {}
    for message in _last_branch(conversation["chat_messages"], report):
        # `text` repeats the blocks, with a notice in place of each that is not text.
        blocks = message.get("content") or [{"type": "text", "text": message.get("text") or ""}]
        parts = [block.get("text") if block["type"] == "text" else _artifact(block, artifacts) for block in blocks]
        report.left_out[TOOLS] += parts.count(None)
        for attached in message.get("attachments") or ():
            # A long paste becomes an attachment with no name.
            if attached.get("file_name") in (None, "", "paste.txt"):
                parts.append(attached.get("extracted_content"))
            else:
                report.left_out["attached files"] += 1
        text = "\n\n".join(filter(None, parts)).strip()
        if text and message["sender"] in _SPEAKERS:
            id = str(message.get("uuid") or revision_of(message.get("created_at"), text))
            yield chat.message(id, _SPEAKERS[message["sender"]], text, message.get("created_at"))


def _last_branch(all_messages: list[Json], report: Report) -> list[Json]:
    """Newer exports say what each message answers, and so tell a retried answer from the one that was kept."""
    by_id = {message.get("uuid"): message for message in all_messages}
    if not all_messages or not all(message.get("parent_message_uuid") for message in all_messages[1:]):
        return all_messages
    branch: dict[object, Json] = {}
    id = all_messages[-1].get("uuid")
    while id in by_id and id not in branch:
        branch[id], id = by_id[id], by_id[id].get("parent_message_uuid")
    report.left_out["messages on abandoned branches"] += len(all_messages) - len(branch)
    return list(reversed(branch.values()))


def _artifact(block: Json, artifacts: dict[str, tuple[str, str]]) -> str | None:
    """As this call left it, under its title."""
    if (block["type"], block.get("name")) != ("tool_use", "artifacts"):
        return None
    given = block.get("input") or {}
    title, text = artifacts.get(given.get("id", ""), ("", ""))
    if given.get("command") == "update":
        old, new = given.get("old_str") or "", given.get("new_str") or ""
        text = text.replace(old, new, 1) if old and old in text else f"{text}\n\n{new}"
    else:
        text = given.get("content") or ""
    artifacts[given.get("id", "")] = title, text = given.get("title") or title, text
    return f"{title}\n\n{text}".strip()
