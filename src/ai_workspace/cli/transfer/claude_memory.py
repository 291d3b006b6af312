"""The notes that Claude Code keeps for itself, in projects/<folder>/memory."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from ai_workspace.cli.transfer.entries import Located, entry_id
from ai_workspace.cli.transfer.reading import text_of
from ai_workspace.cli.transfer.report import Report
from ai_workspace.common.visible import storable

_WRITER = "claude-code"
_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^\s*(type|description):[ \t]*(.+)$", re.MULTILINE)
_BLOCK = re.compile(r"^#+ .*|^```.*\n[\s\S]*?^```|^[ \t]*\S.*(?:\n(?![-*] |\d+\. |#+ |```)[ \t]*\S.*)*", re.MULTILINE)
_POINTER = re.compile(r"\[[^]]*]\(([^):]+\.md)\)")
_LINES_TO_A_FOLDER = 50


def is_memory_folder(path: Path) -> bool:
    in_place = path.name == "memory" and path.parent.parent.name == "projects"
    return path.is_dir() and path.name != "AIMemory" and (in_place or (path / "MEMORY.md").is_file())


def folders_in(path: Path) -> list[Path]:
    """Claude Code's own folder, its projects, or one project."""
    found = (each for pattern in ("projects/*/memory", "*/memory", "memory") for each in path.glob(pattern))
    return sorted(each for each in found if each.parent.parent.name == "projects" and any(each.glob("*.md")))


def records(folder: Path, topic: str | None, topic_of: Callable[[str], str], report: Report) -> Iterator[Located]:
    project = folder.resolve().parent
    if not topic and not (topic := topic_of(_held_in(project))):
        report.skip(f"{project.name}/{folder.name}", "Its project is gone. Import this folder alone, with --topic.")
        return
    for path in sorted(folder.rglob("*.md")):
        name = path.relative_to(folder).as_posix()
        at = datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat()
        for list_name, text in _facts(storable(text_of(folder, name, report)), folder):
            entry = {"id": entry_id(_WRITER, project.name, text), "at": at, "topic": topic, "by": _WRITER}
            yield Located(f"{topic}: {name}", {"entry": entry | {"lists": {list_name: [text]}}})


def _facts(text: str, folder: Path) -> Iterator[tuple[str, str]]:
    """A file with a type is one fact. In any other, each bullet or paragraph is, under its heading."""
    front = _FRONT_MATTER.match(text)
    about = {name: value.strip(" \"'") for name, value in _FIELD.findall(front[1] if front else "")}
    body = text[front.end() if front else 0 :].strip()
    if "type" in about:
        summary = about.get("description", "")
        if fact := "\n".join(filter(None, ["" if summary in body else summary, body])):
            yield "rules" if about["type"] == "feedback" else "context", fact
        return
    heading = ""
    for block in _BLOCK.findall(body):
        pointer = _POINTER.match(fact := re.sub(r"^(?:[-*]|\d+\.) ", "", block.strip()))
        if re.match("#+ ", block):
            heading = block.lstrip("# ") if block.startswith("##") else ""
        elif any(map(str.isalnum, fact)) and not (pointer and (folder / pointer[1]).is_file()):
            yield "context", f"{heading}: {fact}" if heading else fact


def _held_in(project: Path) -> str:
    """The project's folder, from a transcript or else from the name that Claude Code made of its path."""
    for transcript in sorted(project.glob("*.jsonl")):
        with transcript.open("rb") as lines:
            for line in islice(lines, _LINES_TO_A_FOLDER):
                with suppress(ValueError, KeyError, TypeError):
                    return str(json.loads(line)["cwd"])
    drive = re.match("([A-Za-z])--", project.name)
    found = list(_spelt(Path(f"{drive[1]}:/" if drive else "/"), project.name))
    # Every Korean letter becomes a hyphen, so two folders can have one name.
    return str(found[0]) if len(found) == 1 else ""


def _spelt(folder: Path, wanted: str) -> Iterator[Path]:
    with suppress(OSError):
        for each in folder.iterdir():
            spelling = re.sub("[^A-Za-z0-9]", "-", str(each))
            if spelling == wanted and each.is_dir():
                yield each
            elif wanted.startswith(spelling + "-"):
                yield from _spelt(each, wanted)
