"""Gives memory back after a burst of work, since a home server is idle nearly all the time."""

import ctypes
import gc

from ai_workspace.common.text import clear_caches


def shrink() -> None:
    clear_caches()
    gc.collect()
    # glibc keeps what threads have freed until it is asked. Other C libraries have no such call.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
