"""Writes a scan's findings to the catalogue, and keeps the record of scans."""

import os
import secrets
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from psycopg.rows import tuple_row
from psycopg.types.json import Jsonb

from ai_workspace.common.server.database import Connection
from workspace_search.catalogue import jobs
from workspace_search.catalogue.refresh import Skipped
from workspace_search.roots import names
from workspace_search.roots.walk import Entry
from workspace_search.scanning.plan import Known
from workspace_search.versions.naming import naming_of


def known_files(connection: Connection, root_id: int, raw_paths: list[str] | None = None) -> dict[str, Known]:
    """All of a root's, or those at the given paths."""
    query = "SELECT raw_path, key, kind, size, mtime_ns, ctime_ns, inode, reason FROM files WHERE root_id = %(root)s"
    if raw_paths is not None:
        query += " AND sha256(raw_path) = ANY(%(hashes)s)"
    values = {"root": root_id, "hashes": [sha256(os.fsencode(path)).digest() for path in raw_paths or ()]}
    rows = connection.cursor(row_factory=tuple_row, binary=True).execute(query, values, prepare=False)
    return {os.fsdecode(row[0]): Known._make(row[1:]) for row in rows.fetchall()}


def remove(connection: Connection, keys: list[int], *, still_allowed: bool) -> None:
    """Only the id and the name of a deleted file remain, and of one that is no longer allowed, only the id."""
    if not keys:
        return
    connection.execute("DELETE FROM departed WHERE departed_at < now() - interval '1 year'")
    connection.execute("DELETE FROM jobs WHERE file_key = ANY(%s) AND step <> 'publish'", [keys])
    connection.execute(
        f"""WITH removed AS (DELETE FROM files WHERE key = ANY(%(keys)s) RETURNING *), remembered AS (
                INSERT INTO departed (id, root_id, path_hash, filename, sha256)
                SELECT id, CASE WHEN %(allowed)s THEN root_id END, sha256(raw_path),
                    CASE WHEN %(allowed)s THEN split_part(path, '/', -1) END, sha256
                FROM removed WHERE kind = 'file' AND (sha256 IS NOT NULL OR reason IS DISTINCT FROM 'excluded')
            )
            INSERT INTO jobs (file_key, step, queued_at)
            SELECT key, 'publish', now() FROM removed WHERE content_id IS NOT NULL {jobs.ON_REQUEUE}""",
        {"keys": keys, "allowed": still_allowed},
    )


def withdraw(connection: Connection, root_id: int) -> None:
    keys = [row["key"] for row in connection.execute("SELECT key FROM files WHERE root_id = %s", [root_id])]
    remove(connection, keys, still_allowed=False)
    connection.execute("UPDATE departed SET filename = NULL WHERE root_id = %s", [root_id])
    connection.execute("DELETE FROM roots WHERE id = %s", [root_id])


def write(
    connection: Connection,
    root_id: int,
    seen: Iterable[tuple[int | None, Entry, Skipped | None]],
    *,
    recipe: str,
    rules_changed: bool,
) -> None:
    """Adds the entries that have no key, updates the others, and queues the work that follows."""
    connection.execute(_CREATE_SEEN)
    with connection.cursor().copy("COPY seen FROM STDIN") as copy:
        for key, entry, skipped in seen:
            path = names.displayed(entry.raw_path)
            stem, file_type = names.split_type(names.filename(path))
            place = (
                os.fsencode(entry.raw_path),
                path,
                names.name_key(stem),
                file_type,
                entry.kind,
                naming_of(path).family,
            )
            verdict = (skipped.reason, skipped.detail) if skipped else (None, None)
            wait = entry.signature.seconds_to_settle()
            copy.write_row((key, secrets.token_hex(10), *place, *entry.signature, *verdict, wait, False))
    connection.execute("ANALYZE seen")
    for statement in _APPLY_SEEN:
        connection.execute(
            statement, {"root": root_id, "recipe": recipe, "rules_changed": rules_changed}, prepare=False
        )


_CREATE_SEEN = """
    CREATE TEMPORARY TABLE seen (
        key bigint, id text, raw_path bytea, path text, name_key text, type text, kind text, family text,
        size bigint, mtime_ns bigint, ctime_ns bigint, inode bigint, reason text, detail text, wait float, same boolean
    ) ON COMMIT DROP"""
_APPLY_SEEN = (
    # A file that is back at its old path takes its old id.
    """WITH returned AS (
           DELETE FROM departed USING seen
           WHERE seen.key IS NULL AND seen.reason IS NULL
               AND departed.root_id = %(root)s AND departed.path_hash = sha256(seen.raw_path)
           RETURNING departed.id, departed.sha256, seen.raw_path
       ), added AS (
           INSERT INTO files
               (id, sha256, root_id, raw_path, path, name_key, type, kind, size, mtime_ns, ctime_ns, inode)
           SELECT coalesce(returned.id, seen.id), returned.sha256, %(root)s, raw_path, path, name_key, type, kind,
               size, mtime_ns, ctime_ns, inode
           FROM seen LEFT JOIN returned USING (raw_path) WHERE key IS NULL ORDER BY raw_path ON CONFLICT DO NOTHING
           RETURNING key, raw_path
       )
       UPDATE seen SET key = added.key FROM added WHERE seen.raw_path = added.raw_path""",
    f"""INSERT INTO jobs (file_key, step, queued_at)
        SELECT key, 'publish', now() FROM seen JOIN files USING (key)
        WHERE content_id IS NOT NULL AND (seen.reason IS NOT NULL OR seen.raw_path <> files.raw_path)
        {jobs.ON_REQUEUE}""",
    # What was learnt of a file, or is queued for it, still holds if only its folder was renamed.
    """UPDATE seen SET same = true, reason = files.reason, detail = files.detail FROM files
       WHERE files.key = seen.key AND verified AND seen.reason IS NULL
           AND (files.type, files.size, files.mtime_ns, files.ctime_ns)
               = (seen.type, seen.size, seen.mtime_ns, seen.ctime_ns)
           AND (NOT %(rules_changed)s OR EXISTS (
               SELECT FROM contents WHERE contents.id = content_id AND recipe = %(recipe)s AND NOT ocr_pending
           ))""",
    """UPDATE files SET
           verified = same,
           content_id = CASE WHEN same OR seen.reason IS NULL THEN content_id END,
           (raw_path, path, name_key, type, kind) = (seen.raw_path, seen.path, seen.name_key, seen.type, seen.kind),
           family = seen.family,
           (size, mtime_ns, ctime_ns, inode) = (seen.size, seen.mtime_ns, seen.ctime_ns, seen.inode),
           (reason, detail, revision) = (seen.reason, seen.detail, revision + 1)
       FROM seen WHERE files.key = seen.key""",
    """DELETE FROM jobs USING seen
       WHERE file_key = key AND NOT same AND (step = 'ocr' OR step = 'extract' AND reason IS NOT NULL)""",
    f"""INSERT INTO jobs (file_key, step, queued_at, not_before)
        SELECT key, 'extract', now(), now() + wait * interval '1 second' FROM seen JOIN files USING (key)
        WHERE seen.reason IS NULL AND NOT verified {jobs.ON_REQUEUE}""",
)


def request_scan(connection: Connection) -> str:
    scan_id = secrets.token_hex(12)
    connection.execute("DELETE FROM scans WHERE requested_at < now() - interval '7 days'")
    connection.execute("INSERT INTO scans (id) VALUES (%s)", [scan_id])
    return scan_id


def requested_scans(connection: Connection) -> list[str]:
    return [row["id"] for row in connection.execute("SELECT id FROM scans WHERE walked_at IS NULL")]


def finish_scans(connection: Connection, ids: list[str], counts: dict[str, int], error: str | None) -> None:
    if ids:
        query = "UPDATE scans SET walked_at = now(), counts = %s, error = %s WHERE id = ANY(%s)"
        connection.execute(query, [Jsonb(counts), error, ids])


def scan(connection: Connection, scan_id: str) -> dict[str, Any] | None:
    return connection.execute("SELECT * FROM scans WHERE id = %s", [scan_id]).fetchone()
