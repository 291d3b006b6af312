"""What a listing asks of Postgres. The catalogue has no rows for folders: they are read from the files' paths."""

import re
from typing import Any

from ai_workspace.common.server.database import Connection, one
from workspace_search.catalogue.files import SELECT_FILES, File
from workspace_search.roots.scope import IN_SCOPE, Scope

_LISTED = "kind = 'file' AND reason IS DISTINCT FROM 'excluded'"


def totals(connection: Connection, root_id: int) -> dict[str, Any]:
    query = f"SELECT count(*) AS files, max(mtime_ns) AS mtime_ns FROM files WHERE root_id = %s AND {_LISTED}"
    return one(connection.execute(query, [root_id]))


def children(connection: Connection, scope: Scope, sort: str) -> tuple[list[dict[str, Any]], int]:
    """A folder's subfolders and files in order, and how many more are excluded."""
    rows = connection.execute(
        f"""SELECT split_part(rest, '/', 1) AS name, strpos(rest, '/') > 0 AS is_folder,
                CASE WHEN strpos(rest, '/') = 0 THEN key END AS key,
                count(*) FILTER (WHERE {_LISTED}) AS files, max(mtime_ns) FILTER (WHERE {_LISTED}) AS mtime_ns
            FROM files, substr(path, length(%(prefix)s) + 1) AS rest WHERE {IN_SCOPE} GROUP BY 1, 2, 3""",
        scope.parameters,
    ).fetchall()
    listed = sorted((row for row in rows if row["files"]), key=_by_name)
    if sort == "date":
        listed.sort(key=lambda row: -row["mtime_ns"])
    return listed, len(rows) - len(listed)


def by_keys(connection: Connection, keys: list[int]) -> dict[int, File]:
    rows = connection.execute(f"{SELECT_FILES} WHERE files.key = ANY(%s)", [keys])
    return {row["key"]: File.from_row(row) for row in rows}


def _by_name(row: dict[str, Any]) -> tuple[bool, str, str, int]:
    """Folders first, and 2 before 10."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), row["name"].casefold())
    return not row["is_folder"], padded, row["name"], row["key"] or 0
