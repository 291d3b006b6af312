"""What memory is told of a task: a TODO while it is open, and one line of context that each update replaces.

Not a status, which would replace the whole status that agents wrote for the project.
"""

import re

from ai_workspace.api.jobs import TaskStatus, TaskView
from ai_workspace.common.client import Json
from ai_workspace.sensitive import mask_all

_MAX_CHARACTERS = 600


def note_on(task: TaskView, status: TaskStatus, summary: str, last_note: Json) -> Json:
    """`task` is as it was before this update, and `last_note` what memory was last told of it."""
    # With its id, so that closing one of two tasks of the same title leaves the other.
    name = f"Task {task.id[:8]}, {_storable(task.title)[:300]}"
    was_open, is_open = bool(last_note) and task.status != "done", status != "done"
    detail = _storable(summary or task.objective)
    line = f"{name}, is {'to do' if status == 'todo' else status}{f': {detail}' if detail else '.'}"
    context = [line if len(line) <= _MAX_CHARACTERS else line[: _MAX_CHARACTERS - 1] + "…"]
    return {
        "topic": task.project,
        "context": context,
        "replaces": [each for each in last_note.get("context", []) if each not in context],
        "todo": [name] if is_open and not was_open else [],
        "done": [name] if was_open and not is_open else [],
    }


def _storable(text: str) -> str:
    """Memory refuses sensitive values and code fences."""
    return " ".join(re.sub("`{3,}", "`", mask_all(text)[0]).split())
