"""The block for AGENTS.md or CLAUDE.md. It names the project's topic, so every clone and worktree agrees on it."""

import re

from ai_workspace.api.errors import SetupError

FILE_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")

_BEGIN, _END = "<!-- ai-workspace:begin -->", "<!-- ai-workspace:end -->"
_BLOCK = re.compile(f"{_BEGIN}.*?{_END}", re.DOTALL)
_TOPIC = re.compile(r"topic is `([^`\n]{1,100})`")
_BODY = """\
## Work memory

This project's memory is shared between agents through the `ai-workspace` MCP server. Its topic is `{topic}`.

- Before you start, call `workspace_recall` with the topic, and `workspace_inbox`, unless a briefing was already shown.
- After a decision, a finished step or a failed approach, and before you stop, call `workspace_remember`.
- Take amounts, dates and terms from the original: `search_local`, then `read_local_artifact`.
- If these tools are not available, carry on without them."""


def block(topic: str) -> str:
    return "\n".join([_BEGIN, _BODY.format(topic=topic.replace("`", "")), _END])


def topic_in(text: str) -> str | None:
    found = _BLOCK.search(text)
    named = found and _TOPIC.search(found[0])
    return named[1] if named else None


def with_block(text: str, topic: str) -> str:
    _check_markers(text)
    if _BEGIN in text:
        return _BLOCK.sub(lambda _: block(topic), text)
    return f"{text}\n{block(topic)}\n" if text else f"{block(topic)}\n"


def without_block(text: str) -> str:
    _check_markers(text)
    if not (found := _BLOCK.search(text)):
        return text
    before, after = text[: found.start()], text[found.end() :].removeprefix("\n")
    return before + after if after and not before.endswith("\n\n") else before.removesuffix("\n") + after


def _check_markers(text: str) -> None:
    if not text.count(_BEGIN) == text.count(_END) == len(_BLOCK.findall(text)) <= 1:
        raise SetupError("its ai-workspace markers are not one pair")
