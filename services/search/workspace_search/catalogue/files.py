"""Rows of the file catalogue."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any

from ai_workspace.api.documents import SkipReason
from ai_workspace.common.server.database import Connection
from workspace_search.roots import names
from workspace_search.roots.disk import Signature

SELECT_FILES = "SELECT files.*, roots.label, roots.host_path FROM files JOIN roots ON roots.id = files.root_id"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class File:
    key: int
    id: str
    root_id: int
    label: str
    host_path: str
    raw_path: str
    path: str
    type: str
    signature: Signature
    verified: bool
    sha256: str | None
    content_id: int | None
    reason: SkipReason | None
    detail: str | None
    revision: int

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "File":
        derived: dict[str, Any] = {
            "raw_path": os.fsdecode(row["raw_path"]),
            "signature": Signature(*(row[name] for name in Signature._fields)),
        }
        return cls(**{name: (derived if name in derived else row)[name] for name in cls.__dataclass_fields__})

    @property
    def filename(self) -> str:
        return names.filename(self.path)

    @property
    def stem(self) -> str:
        return names.split_type(self.filename)[0]

    @property
    def owner_path(self) -> str:
        return names.owner_path(self.host_path, self.path)

    def modified_at(self, zone: tzinfo) -> datetime:
        return instant(self.signature.mtime_ns, zone)


def instant(mtime_ns: int, zone: tzinfo) -> datetime:
    return (_EPOCH + timedelta(seconds=mtime_ns // 10**9)).astimezone(zone)


def lock_catalogue(connection: Connection, *, many_rows: bool) -> None:
    """Opens every transaction that writes files or jobs. Writers of many rows go alone, so none can deadlock."""
    function = "pg_advisory_xact_lock" if many_rows else "pg_advisory_xact_lock_shared"
    connection.execute(f"SELECT {function}(hashtext('search catalogue'))")


def by_ids(connection: Connection, ids: Sequence[str]) -> dict[str, File]:
    rows = connection.execute(f"{SELECT_FILES} WHERE files.id = ANY(%s)", [list(ids)])
    return {row["id"]: File.from_row(row) for row in rows}


def by_key(connection: Connection, key: int) -> File | None:
    row = connection.execute(f"{SELECT_FILES} WHERE files.key = %s", [key]).fetchone()
    return File.from_row(row) if row else None


def departed(connection: Connection, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    rows = connection.execute("SELECT id, root_id, filename FROM departed WHERE id = ANY(%s)", [list(ids)])
    return {row["id"]: row for row in rows}


def hold(connection: Connection, file: File) -> bool:
    """Locks the row for this transaction, unless it has been written since `file` was read."""
    lock_catalogue(connection, many_rows=False)
    query = "SELECT FROM files WHERE key = %s AND revision = %s FOR UPDATE"
    return bool(connection.execute(query, [file.key, file.revision]).rowcount)


def save(connection: Connection, file: File) -> None:
    connection.execute(
        """UPDATE files SET id = %s, size = %s, mtime_ns = %s, ctime_ns = %s, inode = %s, verified = %s, sha256 = %s,
               content_id = %s, reason = %s, detail = %s, revision = revision + 1
           WHERE key = %s""",
        [file.id, *file.signature, file.verified, file.sha256, file.content_id, file.reason, file.detail, file.key],
    )


def reclaim_id(connection: Connection, sha256: str, filename: str) -> str | None:
    """The id of a file with these bytes that has just gone: a move between disks is a copy and a deletion."""
    row = connection.execute(
        """DELETE FROM departed WHERE id = (
               SELECT id FROM departed WHERE sha256 = %s AND departed_at > now() - interval '1 day'
               ORDER BY filename = %s DESC NULLS LAST, departed_at DESC LIMIT 1 FOR UPDATE SKIP LOCKED
           ) RETURNING id""",
        [sha256, filename],
    ).fetchone()
    return row["id"] if row else None
