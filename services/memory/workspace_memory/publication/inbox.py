"""Entries that people and Git-only agents leave in inbox/, in Markdown or JSON. No I/O."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ai_workspace.api.base import parse
from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.memory import read_instant
from ai_workspace.api.names import topic_key
from ai_workspace.api.notes import LISTS, OTHER_NUMBER, Remember
from ai_workspace.common.decoding import USUAL_ENCODINGS, decoded
from workspace_memory.model.bodies import Note
from workspace_memory.model.event import Event, digest_of, session_key, utc_text
from workspace_memory.model.kinds import Closer
from workspace_memory.model.lines import branch_key
from workspace_memory.publication.event_file import json_object
from workspace_memory.screening import refuse_sensitive

WRITER = "inbox"

_LISTS = (*LISTS, "rules")
_SECTIONS = {name: name for name in (*_LISTS, "done", "replaces", "next")} | OTHER_NUMBER | {"to_do": "todo"}
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_BULLET = re.compile(r"(?:[-*+]|\d{1,3}[.)])(?:\s+|$)(?:\[([ xX])\]\s+)?(.*)")


@dataclass(frozen=True)
class Entry:
    """The event is the same on every server that reads the entry. What it closes is for each one to look up."""

    event: Event
    closing: dict[Closer, list[str]]


def read(path: str, content: bytes, written_at: int) -> Entry:
    """Raises a HubError, with the reason."""
    text = _decoded(content).strip()
    is_json = path.lower().endswith(".json") or text.startswith("{")
    data = _flat(json_object(text)) if is_json else _from_markdown(text)
    at = _instant(data.pop("stamp", None), written_at)
    repo, business = data.pop("repo", None) or "", data.pop("business", None) is True
    if not isinstance(repo, str) or not re.fullmatch("([a-z0-9][a-z0-9-]{0,63})?", repo):
        raise InvalidRequest("Use a slug such as billing-api, or leave it out.", field="repo")
    note = parse(Remember, data)
    for name in ("evidence", "preferences", "keep", "written_at"):
        if getattr(note, name):
            raise InvalidRequest("Remove this field: it can only be sent to a server.", field=name)
    refuse_sensitive(note.model_dump(exclude={"session", "request_id"}) | {"repo": repo})
    lists = {name: getattr(note, name) for name in _LISTS} | {"next": [note.next] if note.next.strip() else []}
    key = topic_key(note.topic)
    body = Note(
        lists={name: [*texts] for name, texts in lists.items() if texts},
        name=note.topic if note.topic != key else None,
        model=note.model or None,
        repo=repo or None,
        business=business,
        explicit=True,
        branch=branch_key(note.branch) or None,
        due=[note.due] * len(note.todo) if note.due else [],
    )
    id = digest_of([WRITER, path, utc_text(at), note.content(), repo, business])[:24]
    session = session_key(WRITER, note.session or at.date().isoformat())
    event = Event.create(body, at, key, WRITER, id=id, session=session)
    return Entry(event, {"done": note.done, "replaces": note.replaces})


def _decoded(content: bytes) -> str:
    """Doubtful text is refused, since the file is removed once it is stored."""
    text, encoding = decoded(content)
    if encoding not in USUAL_ENCODINGS or text.encode(encoding, "replace") not in content:
        raise InvalidRequest("This is not text. Save the entry as UTF-8.")
    return text


def _flat(data: dict[str, Any]) -> dict[str, Any]:
    """Takes `{stamp, memory}`, with a checkpoint's memory in it, as well as the inputs of workspace_remember."""
    if isinstance(data.get("memory"), dict):
        data = data.pop("memory") | data
    if data.pop("sensitive", False):
        raise InvalidRequest("Sensitive content is not stored. Remove the entry.", field="sensitive")
    if "completed_todo" in data and "done" not in data:
        data["done"] = data.pop("completed_todo")
    return data


def _instant(stamp: object, written_at: int) -> datetime:
    try:
        at = read_instant(str(stamp)) if stamp else datetime.fromtimestamp(written_at, UTC)
    except (ValueError, OverflowError, OSError):
        at = None
    if at is None or at.tzinfo is None:
        raise InvalidRequest("Use a time with its offset, such as 2026-01-05T10:00:00+09:00.", field="stamp")
    return at.astimezone(UTC)


def _from_markdown(text: str) -> dict[str, Any]:
    first, *lines = [line.strip() for line in text.splitlines()] or [""]
    title = _HEADING.fullmatch(first)
    if not title:
        raise InvalidRequest("Start the entry with its topic, as in: # customer proposal")
    lists: dict[str, list[str]] = {}
    section, continued = "context", None
    for number, line in enumerate(lines, 2):
        if heading := _HEADING.fullmatch(line):
            section, continued = _section(heading[2], number), None
        elif not line or re.fullmatch("[-*_]{3,}", line):
            continued = None
        elif (bullet := _BULLET.fullmatch(line)) or continued is None:
            is_ticked = bullet and bullet[1] in ("x", "X") and section == "todo"
            continued = lists.setdefault("done" if is_ticked else section, [])
            continued.append(bullet[2] if bullet else line)
        else:
            continued[-1] = f"{continued[-1]} {line}".strip()
    said = {name: [each for each in texts if each] for name, texts in lists.items()}
    links = [re.sub(r"^<(.*)>$|^\[[^]]*\]\((.*)\)$", r"\1\2", link) for link in said.get("links", ())]
    return said | {"topic": title[2], "next": " ".join(said.get("next", ())), "links": links}


def _section(heading: str, line_number: int) -> str:
    name = _SECTIONS.get(topic_key(heading).replace("-", "_"))
    if name is None:
        raise InvalidRequest(f"Line {line_number} is not one of the headings that inbox/README.md lists.")
    return name
