from typing import LiteralString

from psycopg.rows import DictRow
from psycopg.types.json import Jsonb

from ai_workspace.api.errors import NotFound
from ai_workspace.api.jobs import CreateTask, ListTasks, TaskStatus, TaskView
from ai_workspace.common.client import Json
from ai_workspace.common.server.database import Connection, one

_FROM = "FROM tasks JOIN projects ON projects.id = project_id"


def _select(connection: Connection, where: LiteralString, *values: object) -> list[TaskView]:
    statement = f"""
        SELECT tasks.*, name AS project,
            (SELECT coalesce(json_agg(each ORDER BY number), '[]') FROM (
                SELECT number, at, by, status, summary, memory FROM task_updates
                WHERE task_id = tasks.id ORDER BY number DESC LIMIT 20) AS each) AS history,
            (SELECT coalesce(json_agg(each ORDER BY created_at), '[]') FROM (
                SELECT id, kind, state, path, created_at FROM jobs
                WHERE task_id = tasks.id AND NOT cleared ORDER BY created_at DESC LIMIT 20) AS each) AS jobs
        {_FROM} WHERE {where}"""
    return [TaskView(**row) for row in connection.execute(statement, values)]


def get(connection: Connection, task_id: str) -> TaskView:
    for task in _select(connection, "tasks.id = %s", task_id):
        return task
    raise NotFound("There is no such task. Use an id from tasks_list.", field="taskId")


def listed(connection: Connection, wanted: ListTasks) -> tuple[list[TaskView], int]:
    where = "connected AND project_id = coalesce(%s, project_id) AND status = coalesce(%s, status)"
    values = (wanted.project_id, wanted.status)
    total = one(connection.execute(f"SELECT count(*) {_FROM} WHERE {where}", values))["count"]
    page = f"{where} ORDER BY status = 'done', updated_at DESC OFFSET %s LIMIT %s"
    return _select(connection, page, *values, wanted.offset, wanted.limit), total


def insert(connection: Connection, task: CreateTask) -> str:
    statement = "INSERT INTO tasks (project_id, title, objective, status) VALUES (%s, %s, %s, 'todo') RETURNING id"
    return str(one(connection.execute(statement, [task.project_id, task.title, task.objective]))["id"])


def record(connection: Connection, task_id: str, by: str, status: TaskStatus, summary: str, note: Json) -> None:
    connection.execute(
        "UPDATE tasks SET status = %s, summary = %s, updated_at = now() WHERE id = %s", [status, summary, task_id]
    )
    connection.execute(
        "INSERT INTO task_updates (task_id, by, status, summary, note) VALUES (%s, %s, %s, %s, %s)",
        [task_id, by, status, summary, Jsonb(note)],
    )


def last_note(connection: Connection, task_id: str) -> Json:
    statement = "SELECT note FROM task_updates WHERE task_id = %s AND memory <> 'refused' ORDER BY number DESC LIMIT 1"
    row = connection.execute(statement, [task_id]).fetchone()
    return row["note"] if row else {}


def undelivered(connection: Connection) -> list[DictRow]:
    return connection.execute("SELECT * FROM task_updates WHERE memory = 'waiting' ORDER BY number").fetchall()


def mark_delivery(connection: Connection, number: int, outcome: str) -> None:
    connection.execute("UPDATE task_updates SET memory = %s WHERE number = %s", [outcome, number])
