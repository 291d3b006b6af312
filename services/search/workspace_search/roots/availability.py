"""Tells a root that is there from one that is unplugged, hung, or another disk in its place."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from ai_workspace.api.documents import OfflineReason
from ai_workspace.common.server.database import Pool
from workspace_search.exclusions import Exclusions
from workspace_search.roots import disk, store
from workspace_search.roots.config import Root
from workspace_search.roots.walk import Entry, walk

# Long enough for a sleeping disk to spin up.
_PROBE_SECONDS = 15
# Long enough to list one very large folder on a slow share.
_STALL_SECONDS = 60
_SAMPLE = 20

ADVICE: dict[OfflineReason, str] = {
    "missing": "Its folder is not there. It comes back by itself when the disk or share does.",
    "empty": "Its folder is empty, as an unmounted disk would be. If that is meant, run `ai-workspace index --accept`.",
    "replaced": "Its folder holds another disk's files. Put the disk back, or run `ai-workspace index --accept`.",
    "unreadable": 'The server cannot list its folder. See "Permissions" in docs/documents.md.',
    "not_responding": "Its disk or share does not answer. It comes back by itself when it does.",
}

_hung: dict[Path, Future[Any]] = {}


class Offline(Exception):
    def __init__(self, reason: OfflineReason) -> None:
        super().__init__(reason)
        self.reason: OfflineReason = reason

    @classmethod
    def because(cls, error: OSError) -> "Offline":
        return cls("unreadable" if isinstance(error, PermissionError) else "missing")


def probe(root: Root, seconds: float = _PROBE_SECONDS) -> str:
    """The identity of the root's folder. A dead network mount blocks for ever, so a thread is risked on it, once."""
    _refuse_if_hung(root)
    answer: Future[str] = Future()
    threading.Thread(target=_identify, args=(root.path, answer), daemon=True).start()
    try:
        return answer.result(seconds)
    except TimeoutError:
        _hung[root.path] = answer
        raise Offline("not_responding") from None


def confirm(pool: Pool, root: Root, known: store.KnownRoot) -> str:
    """The identity of a root that is there and is the one that was indexed."""
    identity = probe(root)
    if known.accepted or known.identity is None or (identity == known.identity and not _in_doubt(known)):
        return identity
    # Identities change with a remount or a restore, so the files have the last word.
    with pool.connection() as connection:
        sample = store.sample(connection, known.id, _SAMPLE)
    if 2 * sum(_is_there(root, *file) for file in sample) < len(sample):
        raise Offline("replaced")
    return identity


def entries(
    root: Root,
    exclusions: Exclusions,
    until: Callable[[Entry], bool] | None = None,
    stall_seconds: float = _STALL_SECONDS,
) -> list[Entry]:
    """A walk may take any time while it advances. One that stalls is left to its thread, as a probe is."""
    _refuse_if_hung(root)
    met: list[Entry] = []
    ended: Future[None] = Future()
    abandoned = threading.Event()

    def collect() -> None:
        try:
            for entry in walk(root.path, exclusions):
                met.append(entry)
                if abandoned.is_set() or (until and until(entry)):
                    break
        except Exception as error:
            ended.set_exception(Offline.because(error) if isinstance(error, OSError) else error)
        else:
            ended.set_result(None)

    threading.Thread(target=collect, daemon=True).start()
    while True:
        count = len(met)
        with suppress(TimeoutError):
            ended.result(stall_seconds)
            return met
        if len(met) == count:
            abandoned.set()
            _hung[root.path] = ended
            raise Offline("not_responding")


def confirm_not_empty(root: Root, exclusions: Exclusions) -> None:
    if not any(entry.shows_life for entry in entries(root, exclusions, until=lambda entry: entry.shows_life)):
        raise Offline("empty")


def _refuse_if_hung(root: Root) -> None:
    if (earlier := _hung.get(root.path)) and not earlier.done():
        raise Offline("not_responding")


def _in_doubt(known: store.KnownRoot) -> bool:
    """Network shares have no file system id, and all FAT disks in one port look alike, so after an absence an equal
    identity proves nothing."""
    file_system, _, inode = (known.identity or "").partition(":")
    return known.offline is not None and (file_system == "0" or inode == "1")


def _identify(path: Path, answer: Future[str]) -> None:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
        try:
            answer.set_result(f"{os.fstatvfs(descriptor).f_fsid}:{os.fstat(descriptor).st_ino}")
        finally:
            os.close(descriptor)
    except OSError as error:
        answer.set_exception(Offline.because(error))


def _is_there(root: Root, raw_path: str, size: int, sha256: str) -> bool:
    with suppress(disk.Gone, disk.NotAFile, disk.Unreadable):
        return disk.signature_of(root.path, raw_path).size == size and disk.sha256_of(root.path, raw_path) == sha256
    return False
