"""What a log's events mean: a task is a TODO until it is complete, and how it ended is the status. No I/O."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ai_workspace.api.notes import LISTS
from ai_workspace.cli.transfer.aimemory import prose
from ai_workspace.cli.transfer.aimemory.log import Logged
from ai_workspace.cli.transfer.report import Report
from ai_workspace.common.client import Json

_LEFT_OUT = {
    "PROMPT": "prompts, which are raw chat",
    "PROJECT_BOOTSTRAPPED": "introductions of agents",
    "RE_ENGAGED": "introductions of agents",
    "HANDOFF_RECEIVED": "receipts for handoffs",
}
_USUAL = {"WORK_START": "task", "WORK_END": "status", "HANDOFF_CLOSED": "status", "DECISION": "decisions"}
_FILE_LISTS = ("FILES_CREATED", "FILES_MODIFIED", "FILES_MOVED", "FILES_DELETED")
_KNOWN = (*_USUAL, "NOTE", "CORRECTION")
# A word that stands alone at the start, unlike the one in "Failed tests are fixed".
_OUTCOME = re.compile(
    r"\W*(?:(?P<Partial>partial(?:ly)?(?: complete[d]?| done)?|incomplete|in.progress"
    r"|not (?:complete[d]?|done)|미완료|부분 ?완료|진행 ?중)"
    r"|(?P<Blocked>blocked|failed|차단됨?|막힘|보류|중단)|(?P<Done>completed?|done|finished|success|완료(?:됨|함)?))"
    r"(?=\s*$|\s*[^\w\s-]|\s+-|-\s)[\s.,;:*—–-]*",
    re.IGNORECASE,
)
# Failing that, the first of these that the words have.
_HINTS = {
    "Blocked": r"^\W*(?:blocked (?:on|by|until)|failed (?:to|with|because))\b|\b(?:still|is|am|are) blocked\b",
    "Partial": r"(?:\bnot|n't|\bnever) (?:\w+ ){0,2}(?:finish|complet|done|fix|merg|resolv|pass)|\bnot yet\b"
    r"|\b(?:unfinished|incomplete|in.progress|in review|wip|partially|partly|half.done|(?:almost|nearly|mostly) \w+)\b"
    r"|미완|못 ?[했함]|(?:진행|검토|리뷰|대기) ?중|완료 ?(?:예정|전)|되지 않",
    "Done": r"\b(?:completed?|done|finished|success\w*|succeeded|fixed|resolved|merged|shipped|ok)\b|완료|성공|✅",
}
_ABSOLUTE = re.compile(r"(?<![\w.\\/-])(?:[A-Za-z]:)?[\\/](?:[^\s\\/(),]+[\\/])*[^\s\\/(),]+")
_LISTED_FILES = 12


@dataclass
class _Task:
    texts: list[str]
    files: list[str] = field(default_factory=list)


class Work:
    """Follows each model's open task through the events, in order."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._open: dict[str, list[_Task]] = {}
        self._unfinished: dict[str, _Task] = {}

    def fields(self, event: Logged) -> Json | None:
        """Those of an entry, or None if the event says nothing for memory."""
        if event.type in _LEFT_OUT:
            self._report.left_out[_LEFT_OUT[event.type]] += 1
            return None
        if event.type in _FILE_LISTS:
            self._note_files(event)
            return None
        found = prose.facts(event.body, _USUAL.get(event.type, "context")) if event.type in _KNOWN else _other(event)
        if event.type == "WORK_START" and found["task"]:
            tasks = found.pop("task")
            self._open.setdefault(event.model, []).append(_Task(tasks[:1]))
            found["todo"], found["context"] = [tasks[0], *found["todo"]], found["context"] + tasks[1:]
        elif event.type == "WORK_END":
            self._end(event, found)
        elif event.type == "CORRECTION" and found["context"]:
            found["context"][0] = f"Correction: {found['context'][0]}"
        found["context"] += [f"Task: {text}" for text in found["task"]]
        found["next"] = prose.short("; ".join(found["next"]))
        found["todo"] += found["next"][1:]
        lists = {name: texts[: 1 if name == "next" else None] for name in (*LISTS, "next") if (texts := found[name])}
        if not (lists or found["done"] or found["replaces"]):
            self._report.left_out["events with no text"] += event.type != "HANDOFF_CLOSED"
            return None
        return {"lists": lists, "done": found["done"], "replaces": found["replaces"]}

    def _end(self, event: Logged, found: dict[str, list[str]]) -> None:
        model = event.model
        # Work that was blocked is often finished later with no new start.
        task = self._open[model].pop() if self._open.get(model) else self._unfinished.pop(model, _Task([]))
        outcome = _outcome(event.body)
        if outcome == "Ended" and task.texts:
            self._report.remark("notices", event.where, "Its status does not say complete, so the task stays open.")
        said = [rest for text in found["status"] if (rest := _without(outcome, text))]
        name = " ".join(task.texts or found.pop("task", []))
        if outcome == "Done":
            found["done"] += task.texts
        else:
            self._unfinished[model] = task
        if name or said:
            lead = f"{outcome}: {name}" if name else f"{outcome}: {said.pop(0)}"
            found["status"] = [lead, *said, *_file_lines(task.files)]
        else:
            found["status"] = []

    def _note_files(self, event: Logged) -> None:
        verb = event.type.removeprefix("FILES_").lower()
        files = [f"{_ABSOLUTE.sub(_last_name, block)} ({verb})" for _, block in prose.blocks(event.body)]
        if self._open.get(event.model):
            self._open[event.model][-1].files += files
        else:
            self._report.left_out["lists of files outside any task"] += 1


def _other(event: Logged) -> dict[str, list[str]]:
    """A type that an agent made up is part of what the event says, unless it names a list."""
    name = event.type.replace("_", " ").capitalize()
    label, _ = next(prose.blocks(f"{name}: …"))
    if label in LISTS and label != "links" and event.body:
        return prose.facts(event.body, label)
    found = prose.facts(event.body, "context")
    if found["context"]:
        found["context"][0] = f"{name}: {found['context'][0]}"
    elif not any(found.values()):
        found["context"] = [name]
    return found


def _outcome(body: str) -> str:
    """A `Status:` line decides. Without one, work that ended is done unless it says otherwise."""
    blocks = list(prose.blocks(body))
    labelled = [text for label, text in blocks if label == "status"]
    texts = labelled or [text for label, text in blocks if not label]
    if stated := [str(match.lastgroup) for text in texts if (match := _OUTCOME.match(text))]:
        return next((each for each in stated if each != "Done"), "Done")
    hinted = (name for name, words in _HINTS.items() if any(re.search(words, text, re.IGNORECASE) for text in texts))
    return next(hinted, "Ended" if labelled else "Done")


def _without(outcome: str, text: str) -> str:
    stated = _OUTCOME.match(text)
    return text[stated.end() :] if stated and stated.lastgroup == outcome else text


def _last_name(path: re.Match[str]) -> str:
    """A path outside the project may name someone's home."""
    return re.split(r"[\\/]", path[0])[-1]


def _file_lines(files: list[str]) -> Iterator[str]:
    if files := list(dict.fromkeys(files)):
        more = len(files) - _LISTED_FILES
        yield f"Files: {', '.join(files[:_LISTED_FILES])}" + (f", and {more} more" if more > 0 else "")
