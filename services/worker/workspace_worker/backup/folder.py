"""The backups folder. `python -m workspace_worker.backup.folder FOLDER VOLUME` prepares it, as root, at each start."""

import os
import re
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ai_workspace.api.errors import SetupError
from ai_workspace.api.sync import Backup
from ai_workspace.common.paths import write_whole

DRAFT_PREFIX = ".workspace-draft-"
_NAME = re.compile(r"workspace-(\d{8}T\d{6}\.\d{3}Z)\.dump")
# The user and the group that the worker's image runs as.
_WORKER = 1000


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


def prepare(folder: Path, volume: Path, user: int = _WORKER, group: int = _WORKER) -> None:
    """Gives the worker its folder, and moves there the dumps of the volume that used to be the default."""
    dumps = [folder / backup.name for backup in backups_in(folder)]
    # Docker makes a missing folder as root. One that holds anything else is the owner's, and keeps its permissions.
    if all(path in dumps or path.name.startswith(DRAFT_PREFIX) for path in folder.iterdir()):
        _hand_over(folder, 0o700, user, group)
    for dump in dumps:
        _hand_over(dump, 0o600, user, group)
    for backup in backups_in(volume):
        # It does exist when the folder is that very volume.
        if not (target := folder / backup.name).exists():
            _copy(volume / backup.name, target)
            _hand_over(target, 0o600, user, group)
            (volume / backup.name).unlink()


def _hand_over(path: Path, mode: int, user: int, group: int) -> None:
    status = path.lstat()
    if (status.st_uid, status.st_mode & 0o777) != (user, mode) and not path.is_symlink():
        # Only its owner may change a mode: this step runs without the capability that lets root do so.
        os.chown(path, os.geteuid(), -1)
        path.chmod(mode)
        os.chown(path, user, group)


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as file:
        write_whole(target, iter(lambda: file.read(2**20), b""), keep_mode=False, folder_mode=None)
    # The new name must be on the disk before the only other copy goes.
    descriptor = os.open(target.parent, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


if __name__ == "__main__":
    try:
        prepare(Path(sys.argv[1]), Path(sys.argv[2]))
    except (OSError, SetupError) as error:
        # A share may refuse root. Memory must start all the same, and a backup that fails raises an alert.
        print(f"The backups folder could not be prepared. {error}", file=sys.stderr)
