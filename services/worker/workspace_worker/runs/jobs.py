"""What each kind of run does. The rules live in memory and search; a job calls them and reports counts."""

import time
from collections.abc import Callable, Iterator, Mapping

from ai_workspace.client import Client, Json
from ai_workspace.contracts.runs import RunKind
from ai_workspace.contracts.scans import Scan
from ai_workspace.errors import HubError, Unavailable
from workspace_worker.settings import WorkerSettings

Job = Callable[[WorkerSettings], Iterator[Mapping[str, int]]]

# Long enough to ride out a restart of the other service.
_PATIENCE_SECONDS = 20


def tick(settings: WorkerSettings) -> Iterator[Mapping[str, int]]:
    try:
        with _client(settings, "memory", settings.memory_url) as memory:
            yield _patiently(lambda: memory.post("/tick"))["counts"]
    finally:
        # Documents are kept fresh even while memory is down.
        yield from _scan(settings, until=("extracting", "done"))


def index(settings: WorkerSettings) -> Iterator[Mapping[str, int]]:
    return _scan(settings, until=("done",))


JOBS: Mapping[RunKind, Job] = {"tick": tick, "index": index}


def _scan(settings: WorkerSettings, until: tuple[str, ...]) -> Iterator[Mapping[str, int]]:
    with _client(settings, "search", settings.search_url) as search:
        scan = Scan(**_patiently(lambda: search.post("/scans")))
        path, pause = f"/scans/{scan.id}", 0.02
        while scan.state not in until:
            if scan.state == "failed":
                raise HubError(scan.error or "The scan failed.")
            yield scan.counts
            time.sleep(pause)
            pause = min(pause * 1.3, 1)
            scan = Scan(**_patiently(lambda: search.get(path)))
        yield scan.counts


def _client(settings: WorkerSettings, name: str, url: str) -> Client:
    return Client(url, settings.internal_secret, unreachable=Unavailable.service(name).message, timeout=300)


def _patiently(call: Callable[[], Json]) -> Json:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return call()
        except Unavailable:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)
