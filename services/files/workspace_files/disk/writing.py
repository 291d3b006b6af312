"""Changes a project's files, each in one atomic step, and only if they are still as the change expects."""

import ctypes
import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ai_workspace.api.causes import Cause
from ai_workspace.api.errors import Conflict, HubError, NotAllowed, NotFound
from workspace_files.beneath import composed
from workspace_files.blocked import DRAFT_PREFIX
from workspace_files.disk.change import Change
from workspace_files.disk.tree import Place, Revision, Tree

_RENAME_NOREPLACE = 1


def check(tree: Tree, change: Change) -> None:
    """Raises what `apply` would, as far as that can be known without writing."""
    with tree.place(change.path) as place:
        _expect(tree, place, change)
    if change.destination:
        with tree.place(change.destination) as destination:
            _expect_free(destination)


def apply(tree: Tree, change: Change, content: bytes, job_id: str) -> None:
    with tree.place(change.path) as place:
        current = _expect(tree, place, change)
        match change.action:
            case "put":
                with _draft(place, job_id, content, current.status if current else None, change.mode) as draft:
                    # Writing takes time, and the owner's editor takes no lock.
                    _expect_untouched(place, current)
                    _rename(draft, _spelt(place, change), replacing=current is not None)
            case "move":
                assert change.destination
                with tree.place(change.destination) as destination:
                    _rename(place, _spelt(destination, change), replacing=False)
                    _flush(destination)
            case "remove":
                _expect_untouched(place, current)
                os.unlink(place.name, dir_fd=place.folder)
            case "make_folder":
                os.mkdir(place.name, dir_fd=place.folder)
            case "remove_folder":
                os.rmdir(place.name, dir_fd=place.folder)
        _flush(place)


def has_happened(tree: Tree, change: Change, job_id: str) -> bool | None:
    """After an interruption. None when the disk shows neither the state before nor the one after."""
    with suppress(HubError), tree.place(change.path) as place:
        os.unlink(DRAFT_PREFIX + job_id, dir_fd=place.folder)
    for happened, possible in ((True, change.inverse()), (False, change)):
        with suppress(HubError):
            check(tree, possible)
            return happened
    return None


def _spelt(place: Place, change: Change) -> Place:
    return (
        place._replace(name=change.spelling) if change.spelling and composed(change.spelling) == place.name else place
    )


def _expect(tree: Tree, place: Place, change: Change) -> Revision | None:
    if change.action == "remove_folder":
        if not (status := place.status()) or not stat.S_ISDIR(status.st_mode):
            raise NotFound("The folder is not there any more.")
        return None
    if change.before is None:
        _expect_free(place)
        return None
    if not place.status():
        raise Conflict("The file is not there any more.", field="expectedHash")
    current = tree.read_at(place)
    if current.hash != change.before:
        raise Conflict(Cause.STALE_HASH, field="expectedHash")
    if change.action == "put" and not os.access(place.name, os.W_OK, dir_fd=place.folder):
        raise NotAllowed(f"The file is read-only for the server's user ({os.getuid()}).", field="path")
    return current


def _expect_free(place: Place) -> None:
    if place.status():
        raise Conflict("Something is at that path already. To change a file, read it and send its hash.")


def _expect_untouched(place: Place, known: Revision | None) -> None:
    def signature(status: os.stat_result | None) -> object:
        return status and (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    if signature(place.status()) != signature(known.status if known else None):
        raise Conflict(Cause.STALE_HASH, field="expectedHash")


@contextmanager
def _draft(place: Place, job_id: str, content: bytes, like: os.stat_result | None, mode: int | None) -> Iterator[Place]:
    draft = Place(place.folder, DRAFT_PREFIX + job_id)
    mode = like.st_mode if like else mode
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_NOFOLLOW
    try:
        with os.fdopen(os.open(draft.name, flags, 0o666 if mode is None else 0o600, dir_fd=place.folder), "wb") as file:
            file.write(content)
            file.flush()
            if like:
                _copy_ownership(place, like, file.fileno())
            if mode is not None:
                # FAT and some shares have no modes.
                with suppress(PermissionError):
                    os.fchmod(file.fileno(), mode & 0o777)
            os.fsync(file.fileno())
        yield draft
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft.name, dir_fd=place.folder)


def _copy_ownership(place: Place, like: os.stat_result, draft: int) -> None:
    """The group, the owner and the extended attributes, which hold ACLs: each as far as this user may."""
    for owner in ((-1, like.st_gid), (like.st_uid, -1)):
        with suppress(OSError):
            os.fchown(draft, *owner)
    original = f"/proc/self/fd/{place.folder}/{place.name}"
    with suppress(OSError):
        for name in os.listxattr(original, follow_symlinks=False):
            with suppress(OSError):
                os.setxattr(draft, name, os.getxattr(original, name, follow_symlinks=False))


def _rename(source: Place, target: Place, *, replacing: bool) -> None:
    if not replacing:
        names = (source.folder, os.fsencode(source.name), target.folder, os.fsencode(target.name))
        if not ctypes.CDLL(None, use_errno=True).renameat2(*names, _RENAME_NOREPLACE):
            return
        # Network file systems do not know the flag.
        if (cause := ctypes.get_errno()) not in (errno.EINVAL, errno.ENOSYS):
            raise OSError(cause, os.strerror(cause))
        _expect_free(target)
    os.rename(source.name, target.name, src_dir_fd=source.folder, dst_dir_fd=target.folder)


def _flush(place: Place) -> None:
    # The change is made by now, and some shares cannot flush a folder.
    with suppress(OSError):
        os.fsync(place.folder)
