import os
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from tempfile import mkstemp

from ai_workspace.api.errors import SetupError
from workspace_worker.backup import contents, retention
from workspace_worker.backup.folder import DRAFT_PREFIX, backups_in
from workspace_worker.backup.programs import run_program
from workspace_worker.settings import WorkerSettings


def back_up(settings: WorkerSettings) -> Iterator[Mapping[str, int]]:
    folder = settings.backups
    try:
        made = _dump(settings, folder)
        old = retention.expired(
            backups_in(folder), settings.time_zone, settings.backup_keep_days, settings.backup_keep_months
        )
        # Dumps of a server that has lost its memory must not push out the last one that has it.
        kept = (made, contents.latest(settings) if old else None)
        removed = [path for backup in old if (path := folder / backup.name) not in kept]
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
    for abandoned in folder.glob(f"{DRAFT_PREFIX}*"):
        abandoned.unlink()
    started = datetime.now(UTC)
    handle, draft = mkstemp(dir=folder, prefix=DRAFT_PREFIX)
    try:
        database = contents.backup_conninfo(settings)
        options = ("--format=custom", "--no-password", "--lock-wait-timeout=60s", f"--file={draft}")
        password = settings.secret("backup_password")
        run_program(settings.postgres_programs, "pg_dump", *options, f"--dbname={database}", password=password)
        run_program(settings.postgres_programs, "pg_restore", "--file=-", draft)
        os.fsync(handle)
        return Path(draft).rename(folder / f"workspace-{started:%Y%m%dT%H%M%S}.{started.microsecond // 1000:03}Z.dump")
    finally:
        os.close(handle)
        Path(draft).unlink(missing_ok=True)
