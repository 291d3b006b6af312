"""Asks the kernel which files were opened, by any process."""

import ctypes
import os
import struct
from contextlib import contextmanager, suppress

_IN_OPEN, _IN_ISDIR = 0x20, 0x40000000
_EVENT = struct.Struct("iIII")


@contextmanager
def files_opened(root, *, folders=False):
    """Yields a list, which afterwards holds the names of the files, or folders, opened below `root`. Linux only."""
    libc, names = ctypes.CDLL(None), []
    watch = libc.inotify_init1(os.O_NONBLOCK)
    assert watch >= 0, "inotify is not available"
    try:
        # Listed before any is watched, since listing opens them.
        for folder, _, _ in list(os.walk(root)):
            assert libc.inotify_add_watch(watch, os.fsencode(folder), _IN_OPEN) >= 0
        yield names
        with suppress(BlockingIOError):
            while events := os.read(watch, 1 << 20):
                names += _names(events, folders)
    finally:
        os.close(watch)


def _names(events, folders):
    position = 0
    while position < len(events):
        _, mask, _, length = _EVENT.unpack_from(events, position)
        position += _EVENT.size + length
        if bool(mask & _IN_ISDIR) == folders:
            yield os.fsdecode(events[position - length : position].rstrip(b"\0"))
