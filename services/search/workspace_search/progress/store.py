"""Counts and lists over the catalogue."""

from typing import Any

from ai_workspace.api.documents import ListSkipped
from ai_workspace.common.server.database import Connection, one
from workspace_search.catalogue.files import SELECT_FILES, File
from workspace_search.roots import names
from workspace_search.roots.scope import IN_SCOPE, Scope

_SETTLED = "NOT EXISTS (SELECT FROM jobs WHERE file_key = files.key)"
_IN_USE = "root_id IN (SELECT id FROM roots WHERE replaced_at IS NULL)"


def totals(connection: Connection) -> tuple[int, int, dict[str, int]]:
    """How many files are indexed, pending, and skipped for each reason."""
    rows = connection.execute(
        f"""SELECT CASE WHEN NOT {_SETTLED} THEN 'pending' WHEN reason IS NOT NULL THEN reason
                WHEN content_id IS NULL THEN 'waiting' ELSE 'indexed' END AS state, count(*)
            FROM files WHERE {_IN_USE} GROUP BY 1 ORDER BY 1"""
    )
    counts = {row["state"]: row["count"] for row in rows}
    return counts.pop("indexed", 0), counts.pop("pending", 0) + counts.pop("waiting", 0), counts


def skipped(connection: Connection, scope: Scope, request: ListSkipped) -> tuple[list[File], int]:
    """One page, and the number on all pages."""
    condition = f"{IN_SCOPE} AND reason = coalesce(%(reason)s, reason) AND {_SETTLED}"
    values: dict[str, Any] = scope.parameters | request.model_dump()
    total = one(connection.execute(f"SELECT count(*) FROM files WHERE {condition}", values))["count"]
    rows = connection.execute(
        f"{SELECT_FILES} WHERE {condition} ORDER BY root_id, path, key LIMIT %(limit)s OFFSET %(offset)s", values
    )
    return [File.from_row(row) for row in rows], total


def at_or_above(connection: Connection, root_id: int, path: str) -> File | None:
    """The row for a path, or for the excluded or unreadable folder that it lies in."""
    paths = [path, *(path[:position] for position, char in enumerate(path) if char == "/")]
    query = f"""{SELECT_FILES} WHERE root_id = %s AND path = ANY(%s) AND (path = %s OR kind <> 'file')
                ORDER BY length(path) LIMIT 1"""
    row = connection.execute(query, [root_id, paths, path]).fetchone()
    return File.from_row(row) if row else None


def called(connection: Connection, name: str, limit: int) -> list[File]:
    keys = [names.name_key(name), names.name_key(names.split_type(name)[0])]
    rows = connection.execute(
        f"""{SELECT_FILES} WHERE {_IN_USE} AND (name_key = %s OR (name_key = %s AND type = %s))
            ORDER BY root_id, path LIMIT %s""",
        [*keys, names.split_type(name)[1], limit],
    )
    return [File.from_row(row) for row in rows]
