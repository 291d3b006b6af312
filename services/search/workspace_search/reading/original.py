"""A file's own bytes, of any size, a chunk at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from typing import NamedTuple

from ai_workspace.api.errors import Unavailable
from workspace_search.context import Context
from workspace_search.reading.presence import locate
from workspace_search.roots import disk

_CHUNK_BYTES = 256 * 1024


class Original(NamedTuple):
    filename: str
    size: int
    chunks: Iterator[bytes]


@contextmanager
def open_original(context: Context, artifact_id: str) -> Iterator[Original]:
    """Whatever forbids a read is raised on entering, before the first byte is sent."""
    file, presence = locate(context, artifact_id)
    with presence.reaching(file) as root, disk.opened(root, file.raw_path) as opened:
        # A descriptor of its own, so that a broken connection is not taken for a fault of the disk.
        source = FileIO(os.dup(opened.fileno()))
    with source:
        before = os.fstat(source.fileno())
        yield Original(file.filename, before.st_size, _chunks(source, before))


def _chunks(source: FileIO, before: os.stat_result) -> Iterator[bytes]:
    """A file that is written meanwhile ends short, so that no mix of two versions passes for a whole download."""
    left = before.st_size
    while left:
        chunk, now = source.read(min(left, _CHUNK_BYTES)), os.fstat(source.fileno())
        if not chunk or (now.st_size, now.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
            raise Unavailable("The file changed while it was being sent.")
        left -= len(chunk)
        yield chunk
