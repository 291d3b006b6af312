"""Runs extractions in a child process, so that a bad file costs only itself."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from multiprocessing import Pipe
from typing import Any, Self

from .model import Extraction, ExtractionError, Limits, Passage, TableSpan

# The child is given none of the service's secrets.
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHON", "TMPDIR", "TESSDATA_PREFIX")
_ONE_THREAD = {"OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"}


def _after(seconds: float, function: Callable[..., object], *arguments: object) -> threading.Timer:
    timer = threading.Timer(seconds, function, arguments)
    timer.daemon = True
    timer.start()
    return timer


class _Child:
    def __init__(self, limits: Limits) -> None:
        self.owner = os.getpid()
        self.channel, far_end = Pipe()
        inherited = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
        # subprocess, because multiprocessing refuses to start a child from a Celery prefork worker.
        with far_end:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.child", json.dumps(asdict(limits)), str(self.owner)],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,  # Libraries quote the file in their warnings.
                stderr=subprocess.DEVNULL,
                env=inherited | _ONE_THREAD,
                start_new_session=True,
            )

    def kill(self) -> None:
        if self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def stop(self) -> int:
        self.kill()
        self.channel.close()
        return self.process.wait()


class Extractor:
    """Keeps one warm child, replaced after a crash, a limit or growth, and ended after `idle_seconds` without work.

    Calls from several threads take turns.
    """

    def __init__(self, limits: Limits | None = None, *, idle_seconds: float = 60) -> None:
        self.limits = limits or Limits()
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._child: _Child | None = None
        self._last_used = 0.0

    def extract(self, data: bytes, filename: str, *, ocr: bool) -> Extraction:
        """The text of a file, or an ExtractionError. With `ocr=False`, tesseract is never run."""
        fields, body = self.call(f"{__package__}.pipeline:answer", data, filename, ocr=ocr)
        passages = [Passage(*each) for each in fields.pop("passages")]
        tables = [TableSpan(*each) for each in fields.pop("tables")]
        return Extraction(text=body.decode(), passages=passages, tables=tables, **fields)

    def call(self, function: str, data: bytes, filename: str, **arguments: Any) -> tuple[dict[str, Any], bytes]:
        """Runs `module:function(data, filename, limits, **arguments)` in the child. It returns JSON and bytes."""
        seconds = self.limits.time_allowed(ocr=bool(arguments.get("ocr")))
        request = {"function": function, "filename": filename, "arguments": arguments, "seconds": seconds}
        with self._lock:
            try:
                reply, body = self._ask(request, data)
            except BaseException:
                self._stop()  # Its late answer must not be taken for the next file's.
                raise
            self._last_used = time.monotonic()
            if reply["worn"]:
                self._stop()
        if "error" in reply:
            raise ExtractionError(*reply["error"])
        return reply["fields"], body

    def close(self) -> None:
        """End the child. A later call starts another."""
        with self._lock:
            self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, request: dict[str, Any], data: bytes) -> tuple[dict[str, Any], bytes]:
        child, seconds = self._running_child(), request["seconds"]
        deadline, watchdog = time.monotonic() + seconds, _after(seconds, child.kill)
        try:
            child.channel.send_bytes(json.dumps(request).encode())
            child.channel.send_bytes(data)
            # Never `recv`, which unpickles: the child parses files from anywhere, and must not run code here.
            answer = json.loads(child.channel.recv_bytes()), child.channel.recv_bytes()
        except (EOFError, OSError):
            answer = None
        finally:
            watchdog.cancel()
        if time.monotonic() >= deadline:
            message = f"Reading the file took longer than the limit of {seconds:g} seconds."
        elif answer is None:
            message = f"The reader crashed (status {child.stop()}). The file may be damaged, or need too much memory."
        else:
            return answer
        raise ExtractionError("extraction_failed", message)

    def _running_child(self) -> _Child:
        child = self._child
        if child is None or child.owner != os.getpid() or child.process.poll() is not None:
            self._stop()
            child = self._child = _Child(self.limits)
            _after(self._idle_seconds, self._stop_if_idle, child)
        return child

    def _stop(self) -> None:
        child, self._child = self._child, None
        if child and child.owner == os.getpid():  # After a fork, the child belongs to the other process.
            child.stop()

    def _stop_if_idle(self, child: _Child) -> None:
        with self._lock:
            if self._child is child:
                remaining = self._last_used + self._idle_seconds - time.monotonic()
                if remaining > 0:
                    _after(remaining, self._stop_if_idle, child)
                else:
                    self._stop()
