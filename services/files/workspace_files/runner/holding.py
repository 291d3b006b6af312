"""Holds on to a file or a folder, so that it stays the same one between a check and its use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Held(NamedTuple):
    # A path to use, which no link or rename can turn elsewhere.
    handle: str
    # A path to judge, with no link in it.
    real_path: str


def held(descriptor: int) -> Held:
    handle = f"/proc/self/fd/{descriptor}"
    return Held(handle, os.readlink(handle).removesuffix(" (deleted)"))  # noqa: PTH115


@contextmanager
def holding(path: str, *, follow: bool = True) -> Iterator[Held]:
    descriptor = os.open(path, os.O_PATH if follow else os.O_PATH | os.O_NOFOLLOW)
    try:
        yield held(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def naming(path: str) -> Iterator[Held]:
    """The last name in a path, which need not exist, in its folder."""
    parent, _, name = path.rstrip("/").rpartition("/")
    with holding(f"{parent}/") as folder:
        slash = "/" if path.endswith("/") else ""
        yield Held(f"{folder.handle}/{name}{slash}", f"{folder.real_path}/{name}")
