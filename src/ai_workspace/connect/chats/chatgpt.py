"""The conversations in a ChatGPT data export."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ai_workspace.connect.chats import canvas
from ai_workspace.connect.chats.chat import INJECTED, TOOLS, Chat, Report
from ai_workspace.connect.wire import Json

FILE_NAME = re.compile(r"conversations(?:[-_ ]\(?\d+\)?)?\.json")

# Citations and other widgets, between private-use characters or in the older brackets.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*",\\s*"([^"]*)"[^\ue201]*\ue201')
_WIDGET = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【[^【】†]*†[^【】]*】")


def chat_of(conversation: Json) -> Chat:
    session = conversation.get("conversation_id") or conversation.get("id") or conversation["create_time"]
    chat = Chat("chatgpt", "chatgpt", str(session), str(conversation.get("title") or ""))
    chat.note_time(conversation.get("create_time"))
    return chat


def facts(conversation: Json) -> tuple[object, ...]:
    """The first is this reader's version: raising it has every conversation read again."""
    return 2, conversation.get("update_time"), conversation.get("current_node"), len(conversation["mapping"])


def messages(chat: Chat, conversation: Json, report: Report) -> Iterator[Json]:
    """A conversation is a tree, since answers are regenerated. This is the branch that the user last saw."""
    nodes = conversation["mapping"]
    id: Any = conversation.get("current_node")
    if id not in nodes:
        id = max(
            reversed(nodes), key=lambda each: (nodes[each].get("message") or {}).get("create_time") or 0, default=None
        )
    branch: dict[str, Json | None] = {}
    while id in nodes and id not in branch:
        branch[id], id = nodes[id].get("message"), nodes[id].get("parent")
    report.left_out["messages on abandoned branches"] += len(nodes) - len(branch)
    documents, reports = canvas.Canvas(), set[str]()
    for id, message in reversed(branch.items()):
        if not message:
            continue
        if message.get("recipient") in canvas.CALLS:
            content = message.get("content") or {}
            text = documents.after(message["recipient"], content.get("text") or _text_of(content))
        else:
            text = _said(message, report)
        if text.strip() and text not in reports:
            yield chat.message(id, message["author"]["role"], text, message.get("create_time"))
        if (found := _research_report(message)) and found != text and found not in reports:
            reports.add(found)
            yield chat.message(f"{id}-report", "assistant", found, message.get("create_time"))


def _research_report(message: Json) -> str:
    """It is in the state of the widget that shows it, on a message that is otherwise a tool's."""
    try:
        state = message["metadata"]["chatgpt_sdk"]["widget_state"]
        return _text_of((json.loads(state) if isinstance(state, str) else state)["report_message"]["content"])
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
        return ""


def _said(message: Json, report: Report) -> str:
    role, content, about = message["author"]["role"], message.get("content") or {}, message.get("metadata") or {}
    kind = content.get("content_type", "text")
    is_hidden = about.get("is_visually_hidden_from_conversation") or about.get("is_user_system_message")
    if role in ("system", "developer") or is_hidden or kind.endswith("editable_context"):
        report.left_out[INJECTED] += 1
        return ""
    if role not in ("user", "assistant") or message.get("recipient") not in (None, "all") or not kind.endswith("text"):
        report.left_out[TOOLS] += 1
        return ""
    return _text_of(content)


def _text_of(content: Json) -> str:
    # A spoken part has its transcript, and a picture has no text.
    parts = (part if isinstance(part, str) else (part or {}).get("text") for part in content.get("parts") or ())
    return _WIDGET.sub("", _ENTITY.sub(r"\1", "\n".join(filter(None, parts)))).strip()
