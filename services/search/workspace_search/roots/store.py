"""The roots as the last scan left them."""

import os
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from psycopg.rows import class_row

from ai_workspace.api.documents import OfflineReason
from ai_workspace.common.server.database import Connection

# By root. It is stored only with news of the root, so that a scan which finds nothing writes nothing.
_scanned_at: dict[int, datetime] = {}


@dataclass(frozen=True)
class KnownRoot:
    id: int
    label: str
    host_path: str
    offline: OfflineReason | None
    identity: str | None
    accepted: bool
    rules: str
    scanned_at: datetime | None
    # When its label was given to another folder.
    replaced_at: datetime | None


def known_roots(connection: Connection) -> list[KnownRoot]:
    stored = connection.cursor(row_factory=class_row(KnownRoot)).execute("SELECT * FROM roots ORDER BY id")
    return [replace(root, scanned_at=_scanned_at.get(root.id, root.scanned_at)) for root in stored]


def add(connection: Connection, label: str, host_path: str) -> None:
    connection.execute(
        """INSERT INTO roots (label, host_path) VALUES (%s, %s)
           ON CONFLICT (label, host_path) DO UPDATE SET replaced_at = NULL""",
        [label, host_path],
    )


def set_aside(connection: Connection, root: KnownRoot) -> None:
    """Its index is kept, out of every search and read, in case the settings name its folder again."""
    mark_offline(connection, root, "missing")
    connection.execute("UPDATE roots SET replaced_at = now() WHERE id = %s", [root.id])


def mark_scanned(connection: Connection, root: KnownRoot, identity: str, rules: str) -> None:
    connection.execute(
        """UPDATE roots SET offline = NULL, identity = %s, rules = %s, scanned_at = now(),
               accepted = accepted AND NOT %s
           WHERE id = %s AND (offline, identity, rules, accepted) IS DISTINCT FROM (NULL, %s, %s, false)""",
        [identity, rules, root.accepted, root.id, identity, rules],
    )
    _scanned_at[root.id] = datetime.now(UTC)


def mark_offline(connection: Connection, root: KnownRoot, reason: OfflineReason) -> None:
    """The root's waiting work is dropped, and is found again by the first scan after its return."""
    connection.execute(
        """WITH dropped AS (
               DELETE FROM jobs USING files
               WHERE files.key = jobs.file_key AND files.root_id = %(root)s AND jobs.step <> 'publish'
               RETURNING file_key
           ), forgotten AS (
               UPDATE files SET ctime_ns = 0, revision = revision + 1 WHERE key IN (SELECT file_key FROM dropped)
           )
           UPDATE roots SET offline = %(reason)s, accepted = accepted AND NOT %(accepted)s WHERE id = %(root)s""",
        {"root": root.id, "reason": reason, "accepted": root.accepted},
    )


def accept(connection: Connection, root_id: int) -> None:
    connection.execute("UPDATE roots SET accepted = true WHERE id = %s", [root_id])


def sample(connection: Connection, root_id: int, count: int) -> list[tuple[str, int, str]]:
    """The path, size and hash of some of a root's files, small ones by preference. Ids are random, so these are too."""
    rows = connection.execute(
        """SELECT raw_path, size, sha256 FROM files WHERE root_id = %s AND sha256 IS NOT NULL
           ORDER BY size > 2000000, id LIMIT %s""",
        [root_id, count],
    )
    return [(os.fsdecode(row["raw_path"]), row["size"], row["sha256"]) for row in rows]


def has_documents(connection: Connection, root_id: int) -> bool:
    query = "SELECT FROM files WHERE root_id = %s AND kind = 'file' AND reason IS DISTINCT FROM 'excluded' LIMIT 1"
    return bool(connection.execute(query, [root_id]).rowcount)
