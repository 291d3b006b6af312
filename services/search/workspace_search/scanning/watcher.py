"""Says what has changed in the folders. It is only a hint: network shares report nothing."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

import watchfiles

# The system may have dropped some of so many changes, and a scan is as quick.
_MOST_FILES = 500

log = logging.getLogger(__name__)


class Watcher:
    """Watches exactly the folders that a scan entered, so it follows no link and spends nothing on excluded trees."""

    def __init__(self, on_change: Callable[[], None], on_files: Callable[[set[Path]], None]) -> None:
        """`on_files` gets a few paths, none of them a watched folder. `on_change` is for all that takes a scan."""
        self._on_change = on_change
        self._on_files = on_files
        self._folders: set[Path] = set()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self.failed = False

    def follow(self, folders: set[Path], *, renew: bool) -> None:
        """`renew` is for when a folder may have been replaced by another of the same name."""
        if folders == self._folders and not renew and (self.failed or (self._thread and self._thread.is_alive())):
            return
        self._stop.set()
        self._folders, self._stop, self.failed = folders, threading.Event(), False
        self._thread = threading.Thread(target=self._watch, args=(folders, self._stop), name="watcher", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join(2)

    def _watch(self, folders: set[Path], stop: threading.Event) -> None:
        # The library takes only paths that are valid UTF-8.
        paths = [path for path in map(str, folders) if path.encode(errors="ignore").decode() == path]
        if not paths:
            return
        batches = watchfiles.watch(
            *paths,
            watch_filter=None,
            recursive=False,
            step=300,
            stop_event=stop,
            rust_timeout=1000,
            yield_on_timeout=True,
            force_polling=False,
            raise_interrupt=False,
            ignore_permission_denied=True,
        )
        started = False
        try:
            for changes in batches:
                changed = {Path(path) for _, path in changes}
                # The first scan asked for covers what changed between the last one and the start of the watch.
                if not started or len(changed) > _MOST_FILES or not changed.isdisjoint(folders):
                    self._on_change()
                elif changed:
                    self._on_files(changed)
                started = True
        except (OSError, RuntimeError) as error:
            if started or isinstance(error, FileNotFoundError):
                # A folder has gone, or a name could not be decoded. The scan starts another watch.
                self._on_change()
            else:
                log.warning("Cannot watch the documents (%s). The periodic scan finds changes", type(error).__name__)
                self.failed = True
