from ai_workspace.api.errors import HubError
from ai_workspace.api.jobs import CreateTask, ListTasks, TaskReply, Tasks, TaskStatus, UpdateTask
from ai_workspace.api.notes import REMEMBER
from ai_workspace.common.server.database import Connection
from workspace_files.context import Files
from workspace_files.projects.service import connected_project, open_project
from workspace_files.store import tasks
from workspace_files.tasks.notes import note_on

_TURN_SECONDS = 3


def list_tasks(files: Files, wanted: ListTasks) -> Tasks:
    with files.pool.connection() as connection:
        if wanted.project_id:
            connected_project(files, connection, wanted.project_id)
        listed, total = tasks.listed(connection, wanted)
    return Tasks(results=listed, total=total)


def create_task(files: Files, by: str, request: CreateTask) -> TaskReply:
    with files.changing() as connection:
        open_project(files, connection, request.project_id)
        task_id = tasks.insert(connection, request)
        _record(connection, task_id, by, "todo", "")
    return _delivered(files, task_id)


def update_task(files: Files, by: str, request: UpdateTask) -> TaskReply:
    with files.changing() as connection:
        task = tasks.get(connection, request.task_id)
        open_project(files, connection, task.project_id)
        if (task.status, task.summary) != (request.status, request.summary):
            _record(connection, task.id, by, request.status, request.summary)
    return _delivered(files, task.id)


def deliver(files: Files) -> None:
    """In order, until memory does not answer. A request id makes a second delivery harmless."""
    if not files.delivering.acquire(timeout=_TURN_SECONDS):
        return
    try:
        with files.pool.connection() as connection:
            waiting = tasks.undelivered(connection)
        for update in waiting:
            note = update["note"] | {"request_id": f"task-{update['task_id']}-{update['number']}"}
            try:
                files.memory.post(REMEMBER.path, {"actor": {"name": update["by"]}, "request": note})
                outcome = "saved"
            except HubError as error:
                if error.http_status != 422:
                    return
                outcome = "refused"
            with files.pool.connection() as connection:
                tasks.mark_delivery(connection, update["number"], outcome)
    finally:
        files.delivering.release()


def _record(connection: Connection, task_id: str, by: str, status: TaskStatus, summary: str) -> None:
    note = note_on(tasks.get(connection, task_id), status, summary, tasks.last_note(connection, task_id))
    tasks.record(connection, task_id, by, status, summary, note)


def _delivered(files: Files, task_id: str) -> TaskReply:
    deliver(files)
    with files.pool.connection() as connection:
        return TaskReply(**dict(tasks.get(connection, task_id)))
