from collections.abc import Mapping

from ai_workspace.api.projects import ProjectView
from ai_workspace.common.server.database import Connection, one


def every(connection: Connection) -> list[ProjectView]:
    return [ProjectView(**row) for row in connection.execute("SELECT * FROM projects ORDER BY lower(name), name")]


def get(connection: Connection, project_id: str) -> ProjectView | None:
    row = connection.execute("SELECT * FROM projects WHERE id = %s", [project_id]).fetchone()
    return ProjectView(**row) if row else None


def register(connection: Connection, names: Mapping[str, str]) -> None:
    """`names` are by id."""
    connection.execute(
        "INSERT INTO projects (id, name) SELECT * FROM unnest(%s::text[], %s::text[]) ON CONFLICT DO NOTHING",
        [list(names), list(names.values())],
    )


def save(connection: Connection, grants: ProjectView) -> None:
    connection.execute(
        """UPDATE projects SET writable = %(writable)s, approval_mode = %(approval_mode)s,
                  approved_folders = %(approved_folders)s, connected = %(connected)s WHERE id = %(id)s""",
        dict(grants),
    )


def make_all_read_only(connection: Connection) -> None:
    connection.execute("UPDATE projects SET writable = false, approval_mode = 'review'")


def is_paused(connection: Connection) -> bool:
    return bool(one(connection.execute("SELECT paused FROM pause"))["paused"])


def set_paused(connection: Connection, paused: bool) -> None:
    connection.execute("UPDATE pause SET paused = %s", [paused])
