"""What the library asks of Postgres."""

from ai_workspace.common.server.database import Connection
from workspace_search.catalogue.files import SELECT_FILES, File

_OPENING_CHARACTERS = 500


def recent(connection: Connection, root_ids: list[int], offset: int, limit: int) -> list[File]:
    """Videos, databases and the like are in their folders only."""
    rows = connection.execute(
        f"""{SELECT_FILES} WHERE root_id = ANY(%s) AND kind = 'file'
                AND coalesce(reason, '') NOT IN ('excluded', 'unsupported')
            ORDER BY mtime_ns DESC, key DESC LIMIT %s OFFSET %s""",
        [root_ids, limit, offset],
    )
    return [File.from_row(row) for row in rows]


def openings(connection: Connection, content_ids: list[int]) -> dict[int | None, str]:
    query = "SELECT content_id, left(text, %s) AS text FROM passages WHERE content_id = ANY(%s) AND number = 0"
    return {row["content_id"]: row["text"] for row in connection.execute(query, [_OPENING_CHARACTERS, content_ids])}
