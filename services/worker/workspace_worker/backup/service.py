import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import mkstemp

from psycopg.conninfo import make_conninfo

from ai_workspace.api.sync import Backup
from ai_workspace.common.errors import SetupError
from ai_workspace.common.server.settings import role_name
from workspace_worker.backup import retention
from workspace_worker.backup.programs import run_program
from workspace_worker.settings import WorkerSettings

_NAME = re.compile(r"workspace-(\d{8}T\d{6}\.\d{3}Z)\.dump")
_DRAFT_PREFIX = ".workspace-draft-"


def backups_in(folder: Path) -> list[Backup]:
    """Newest first. Files of other names are the owner's, and are never listed or removed."""
    found = []
    with suppress(OSError):
        for path in folder.iterdir():
            if named := _NAME.fullmatch(path.name):
                with suppress(OSError, ValueError):
                    made = datetime.fromisoformat(named[1])
                    found.append(Backup(name=path.name, bytes=path.stat().st_size, created_at=made))
    return sorted(found, key=lambda backup: backup.created_at, reverse=True)


def back_up(settings: WorkerSettings) -> Iterator[Mapping[str, int]]:
    folder = settings.backups
    try:
        made = _dump(settings, folder)
        old = retention.expired(
            backups_in(folder), settings.time_zone, settings.backup_keep_days, settings.backup_keep_months
        )
        removed = [folder / backup.name for backup in old if backup.name != made.name]
        for path in removed:
            path.unlink(missing_ok=True)
        yield {"bytes": made.stat().st_size, "removed": len(removed)}
    except OSError as error:
        raise SetupError(
            f"Cannot write to the backups folder: {error.strerror}. It must exist, and user {os.getuid()} must be "
            "able to write there."
        ) from None


def _dump(settings: WorkerSettings, folder: Path) -> Path:
    """It gets its name only once it is on the disk and has been read back whole."""
    # Without its parents: if they are missing, the disk that they are on is not mounted.
    folder.mkdir(mode=0o700, exist_ok=True)
    for abandoned in folder.glob(f"{_DRAFT_PREFIX}*"):
        abandoned.unlink()
    started = datetime.now(UTC)
    handle, draft = mkstemp(dir=folder, prefix=_DRAFT_PREFIX)
    try:
        database = make_conninfo(settings.database_url, user=role_name(settings.database_url, "backup"))
        options = ("--format=custom", "--no-password", "--lock-wait-timeout=60s", f"--file={draft}")
        password = settings.secret("backup_password")
        run_program(settings.postgres_programs, "pg_dump", *options, f"--dbname={database}", password=password)
        run_program(settings.postgres_programs, "pg_restore", "--file=-", draft)
        os.fsync(handle)
        return Path(draft).rename(folder / f"workspace-{started:%Y%m%dT%H%M%S}.{started.microsecond // 1000:03}Z.dump")
    finally:
        os.close(handle)
        Path(draft).unlink(missing_ok=True)
