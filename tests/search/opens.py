"""Asks the kernel which files were opened, by any process."""

import ctypes
import os
import struct
from contextlib import contextmanager, suppress

_IN_OPEN, _IN_ISDIR = 0x20, 0x40000000
_EVENT = struct.Struct("iIII")


@contextmanager
def files_opened(root):
    """Yields a list, which afterwards holds the names of the files opened below `root`. Linux only."""
    libc, names = ctypes.CDLL(None), []
    watch = libc.inotify_init1(os.O_NONBLOCK)
    assert watch >= 0, "inotify is not available"
    try:
        for folder, _, _ in os.walk(root):
            assert libc.inotify_add_watch(watch, os.fsencode(folder), _IN_OPEN) >= 0
        yield names
        with suppress(BlockingIOError):
            while events := os.read(watch, 1 << 20):
                names += _names(events)
    finally:
        os.close(watch)


def _names(events):
    position = 0
    while position < len(events):
        _, mask, _, length = _EVENT.unpack_from(events, position)
        position += _EVENT.size + length
        if not mask & _IN_ISDIR:
            yield os.fsdecode(events[position - length : position].rstrip(b"\0"))
