"""The tables of the files that were queried lately, by the hash of their bytes."""

import threading
from dataclasses import dataclass

from workspace_search.tables.packing import PackedTable

_MOST_BYTES = 128 * 1024 * 1024
_MOST_FILES = 32
_IDLE_SECONDS = 3600

# The hash of a file's bytes, and its extension.
Key = tuple[str, str]


@dataclass(frozen=True)
class Prepared:
    tables: list[PackedTable]
    cells: bytes


class Cache:
    """Emptied after an hour without use, since a home server is idle nearly all the time."""

    def __init__(self) -> None:
        self._oldest_first: dict[Key, Prepared] = {}
        self._lock = threading.Lock()
        self._expiry: threading.Timer | None = None

    def get(self, key: Key) -> Prepared | None:
        if prepared := self._oldest_first.get(key):
            self.put(key, prepared)
        return prepared

    def put(self, key: Key, prepared: Prepared) -> None:
        with self._lock:
            entries = self._oldest_first
            entries.pop(key, None)
            room = _MOST_BYTES - len(prepared.cells)
            while entries and (len(entries) >= _MOST_FILES or sum(len(e.cells) for e in entries.values()) > room):
                del entries[next(iter(entries))]
            entries[key] = prepared
            if self._expiry:
                self._expiry.cancel()
            self._expiry = threading.Timer(_IDLE_SECONDS, self._clear)
            self._expiry.daemon = True
            self._expiry.start()

    def _clear(self) -> None:
        with self._lock:
            self._oldest_first.clear()
