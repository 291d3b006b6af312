"""An AI Workspace Kit repository. Its Markdown is generated from the events, and so is not read."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from ai_workspace.api.notes import LISTS
from ai_workspace.cli.transfer.entries import Located, entry_id
from ai_workspace.cli.transfer.reading import json_array, text_of
from ai_workspace.cli.transfer.report import Report
from ai_workspace.common.client import Json
from ai_workspace.common.visible import storable

_WRITER = "kit"
_STAGES = "audit/topic-stages.json"


def is_kit(folder: Path) -> bool:
    return (
        any(folder.glob("events/????-??-??*.json")) or (folder / _STAGES).exists() or any(folder.glob("inbox/*.json"))
    )


def records(folder: Path, report: Report) -> Iterator[Located]:
    """In order of time, since a completed TODO names only its text."""
    entries: dict[str, tuple[datetime, str, Json]] = {}
    for where, event in _events(folder, report):
        try:
            at, entry = _entry(event)
        except (AttributeError, KeyError, TypeError, ValueError):
            report.skip(where, "It needs a stamp, and a memory with a topic and lists of text.")
            continue
        if event["memory"].get("sensitive"):
            report.skip(where, "It is marked as sensitive.")
        elif not entry["lists"] and not entry["done"]:
            report.left_out["empty events"] += 1
        else:
            entries.setdefault(entry["id"], (at, where, entry))
    latest = {}
    for at, where, entry in sorted(entries.values(), key=lambda each: each[0]):
        latest[entry["topic"]] = at
        yield Located(where, {"entry": entry})
    stages = _object_in(folder, _STAGES, report) if (folder / _STAGES).exists() else {}
    for topic, stage in stages.items():
        if topic not in latest:
            report.skip(_STAGES, "It names a topic that has no event.")
            continue
        after = latest[topic] + timedelta(microseconds=1)
        entry = {"id": entry_id(_WRITER, topic, stage, after), "at": after.isoformat(), "topic": topic, "by": _WRITER}
        yield Located(_STAGES, {"entry": entry | {"stage": stage}})


def _events(folder: Path, report: Report) -> Iterator[tuple[str, Json]]:
    for path in sorted(folder.glob("events/*.json")):
        with path.open("rb") as file:
            yield from json_array(file, f"events/{path.name}", report, having="memory")
    for path in sorted(folder.glob("inbox/*.json")):
        if event := _object_in(folder, f"inbox/{path.name}", report):
            # As Kit names it, so an entry that it has already taken in counts once.
            yield f"inbox/{path.name}", event | {"id": entry_id(f"inbox{path.stem}:entry")}


def _object_in(folder: Path, name: str, report: Report) -> Json:
    try:
        value = json.loads(text_of(folder, name, report))
    except (ValueError, RecursionError, OSError):
        value = None
    if not isinstance(value, dict):
        report.skip(name, "This is not a JSON object.")
        return {}
    return value


def _entry(event: Json) -> tuple[datetime, Json]:
    memory, at = event["memory"], datetime.fromisoformat(event["stamp"])
    id = str(event.get("id"))
    entry = {
        "id": id if re.fullmatch("[0-9a-f]{24}", id) else entry_id(_WRITER, event),
        "at": event["stamp"],
        "topic": memory["topic"].strip(),
        "by": event.get("source") or _WRITER,
        "session": event.get("session_group"),
        "lists": {name: texts for name in LISTS if (texts := _texts(memory.get(name)))},
        "done": _texts(memory.get("completed_todo")),
        "repo": memory.get("repo"),
        "business": memory.get("business") is True,
    }
    return at if at.tzinfo else at.replace(tzinfo=UTC), entry


def _texts(given: Any) -> list[str]:
    return [text for each in ([given] if isinstance(given, str) else given or ()) if (text := storable(each).strip())]
