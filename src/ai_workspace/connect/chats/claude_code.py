"""Claude Code's session files."""

import re
from collections.abc import Iterable, Iterator

from ai_workspace.connect.chats.chat import INJECTED, TOOLS, Chat, Report, folder_name, revision_of, without_injections
from ai_workspace.connect.wire import Json

_NOT_SAID = ("isMeta", "isCompactSummary", "isApiErrorMessage", "teamName")
_INTERRUPTED = re.compile(r"\[Request interrupted by user[^]]*]")
_COMMAND = re.compile(r"<command-name>(.*?)</command-name>.*?<command-args>(.+?)</command-args>", re.DOTALL)


def is_claude_code(line: Json) -> bool:
    return "sessionId" in line or "leafUuid" in line or {"uuid", "message"} <= line.keys()


def messages(chat: Chat, lines: Iterable[tuple[str, Json]], report: Report) -> Iterator[Json]:
    """Every line, and not only the chain that the model last saw: compaction cuts that chain."""
    for where, line in lines:
        if chat.folder is None and (name := folder_name(line.get("cwd"))):
            chat.folder, chat.project, chat.session = line["cwd"], name, str(line.get("sessionId") or chat.session)
        if isinstance(title := line.get("customTitle") or line.get("aiTitle"), str):
            chat.title = title
        try:
            speaker, text = _said(line, report)
        except (AttributeError, KeyError, TypeError):
            report.skip(where, "This line is not in the form that Claude Code writes.")
            continue
        if text:
            id = str(line.get("uuid") or revision_of(line.get("timestamp"), text))
            yield chat.message(id, speaker, text, line.get("timestamp"))


def _said(line: Json, report: Report) -> tuple[str, str]:
    speaker, attachment = line.get("type"), line.get("attachment") or {}
    if attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
        # Typed while Claude was working.
        speaker, content = "user", attachment["prompt"]
    elif speaker in ("user", "assistant"):
        content = line["message"]["content"]
    else:
        report.left_out[INJECTED] += bool(attachment)
        return "", ""
    if line.get("isSidechain"):
        report.left_out["messages of subagents"] += 1
        return "", ""
    if any(line.get(flag) for flag in _NOT_SAID) or line.get("message", {}).get("model") == "<synthetic>":
        report.left_out[INJECTED] += 1
        return "", ""
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    texts = [block["text"] for block in blocks if block["type"] == "text"]
    report.left_out[TOOLS] += len(blocks) - len(texts)
    if speaker == "user":
        typed = list(map(_typed, texts))
        report.left_out[INJECTED] += sum(kept != text.strip() for kept, text in zip(typed, texts, strict=True))
        texts = list(filter(None, typed))
    return str(speaker), "\n".join(texts).strip()


def _typed(text: str) -> str:
    if text.lstrip().startswith("<command-") and (command := _COMMAND.search(text)):
        return f"{command[1]} {command[2]}"
    return "" if _INTERRUPTED.fullmatch(text.strip()) else without_injections(text)
