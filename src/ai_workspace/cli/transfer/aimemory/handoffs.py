"""A handoff, from its file or from the log's event alone. No I/O."""

import re
import textwrap
from dataclasses import dataclass
from datetime import datetime, time
from typing import get_args

from ai_workspace.api.handoffs import HandoffType, Priority
from ai_workspace.api.tokens import ANY_AGENT
from ai_workspace.cli.transfer.aimemory import prose
from ai_workspace.cli.transfer.aimemory.log import Logged, day_in
from ai_workspace.common.client import Json
from ai_workspace.common.visible import storable

FILE_NAME = re.compile(r"handoff_[^\s/\\`'\"()\[\]]+?\.md\b")

_FIELD = re.compile(r"^[-*\s]*\**([A-Za-z][A-Za-z -]*?)\**\s*:\**\s*(.*?)\s*$", re.MULTILINE)
_ARROW = re.compile(r"^\s*(?:→|->|=>|To:)\s*([^:\n]+?)\s*(?::|$)\s*", re.MULTILINE)
_EVERYONE = ("", "all", "any", "any-capable", "any capable", "anyone", "everyone")


@dataclass(frozen=True)
class Handoff:
    sender: str
    at: datetime | None
    fields: Json
    topic: str = ""


def from_file(name: str, text: str) -> Handoff:
    parts = prose.sections(storable(text))
    head = parts.pop("", "")
    stated = {key.lower(): _unescaped(value) for key, value in _FIELD.findall(head)}
    title = re.search(r"^# +(.+)", head, re.MULTILINE)
    whole_summary = parts.pop("summary", "").strip()
    summary, _, more = whole_summary.partition("\n\n")
    actions = list(prose.blocks(parts.pop("action items", "")))
    content = [more, *([] if parts or whole_summary else [head])]
    content += [
        textwrap.dedent(body) if key == "content" else f"## {key.capitalize()}\n\n{body}"
        for key, body in parts.items()
        if body.strip()
    ]
    content += [f"Done already: {block}" for label, block in actions if label == "done"]
    content += [f"{key.capitalize()}: {stated[key]}" for key in ("re", "reply by") if stated.get(key)]
    summary, heading = _unescaped(" ".join(summary.split())), _unescaped(title[1].strip()) if title else ""
    needs = [each for each in re.split(r"\s*[,+]\s*", _bare(stated.get("required capability", ""))) if each]
    fields = {
        "to": _recipient(stated.get("to", "")),
        "type": _one_of(HandoffType, stated.get("type", ""), "STATUS_REPORT"),
        "priority": _one_of(Priority, _bare(stated.get("priority", "")), "NORMAL"),
        "summary": summary
        if summary.startswith(heading.rstrip("…")) and summary
        else ": ".join(filter(None, (heading, summary))) or name,
        "content": "\n\n".join(filter(None, content)),
        "action_items": [_unescaped(block) for label, block in actions if label != "done"],
        "requires": [each[:100] for each in needs if each.lower() not in ("none", "n/a", "-", "any")][:8],
    }
    sender = _bare(stated.get("from", "")) or name.removesuffix(".md").partition(".")[2] or "agent"
    return Handoff(sender, _time_in(stated.get("date", "")), fields, stated.get("workspace-topic", ""))


def from_event(event: Logged) -> Handoff | None:
    body = storable("\n".join(event.lines[bool(event.topic) :]))
    target = _ARROW.search(body)
    if not (summary := " ".join(_ARROW.sub("", body, count=1).split())):
        return None
    priority = re.search(r"(?i)priority:\s*(\w+)", body)
    fields = {
        "to": _recipient(target[1] if target else ""),
        "type": _one_of(HandoffType, body, "STATUS_REPORT"),
        "priority": _one_of(Priority, priority[1] if priority else "", "NORMAL"),
        "summary": summary,
    }
    return Handoff(event.model, event.at, fields, event.topic)


def thread_of(name: str) -> str:
    """The same for a handoff and its amendments."""
    return re.sub(r"_v\d+(?=\.)", "", name)


def _bare(value: str) -> str:
    """Without a remark in brackets."""
    return re.sub(r"\s*[(\[].*", "", value).strip("`* ")


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\`*\[\]<>|~$&_#+=.)-])", r"\1", text)


def _recipient(value: str) -> str:
    name = _bare(value)
    return ANY_AGENT if name.lower() in _EVERYONE or re.search(r",| and | or |/", name) else name[:100]


def _one_of(choices: object, text: str, usual: str) -> str:
    found = re.search(rf"(?<![A-Z])(?:{'|'.join(get_args(choices))})(?![A-Z])".replace("_", "[_ -]"), text.upper())
    return re.sub("[ -]", "_", found[0]) if found else usual


def _time_in(text: str) -> datetime | None:
    clock = re.search(r"(?<![\d+-])([01]?\d|2[0-3]):([0-5]\d)", text)
    day = day_in(text)
    if day is None:
        return None
    return datetime.combine(day, time(int(clock[1]), int(clock[2])) if clock else time.min)
