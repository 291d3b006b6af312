"""What each kind of run does. The rules live in memory and search; a job calls them and reports counts."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from ai_workspace.api.errors import HubError
from ai_workspace.api.runs import RunKind
from ai_workspace.api.scans import Scan
from ai_workspace.common.server.database import connect
from workspace_worker.backup.service import back_up
from workspace_worker.peers import memory_client, patiently, search_client
from workspace_worker.runs.embedding import embed
from workspace_worker.settings import WorkerSettings
from workspace_worker.sync import store as sync_store
from workspace_worker.sync.exchange import exchange

Job = Callable[[WorkerSettings], Iterator[Mapping[str, int]]]

_DAMAGED_IDS_NAMED = 10
# Sync, backups and alerts start when a tick ends, so it must end whatever the disks do.
_TICK_SCAN_SECONDS = 300


def tick(settings: WorkerSettings, scan_seconds: float = _TICK_SCAN_SECONDS) -> Iterator[Mapping[str, int]]:
    try:
        with memory_client(settings) as memory:
            yield patiently(lambda: memory.post("/tick"))["counts"]
    finally:
        # Documents are kept fresh even while memory is down.
        if settings.tick_scans:
            yield from _scan(settings, until=("extracting", "done"), seconds=scan_seconds)


def index(settings: WorkerSettings) -> Iterator[Mapping[str, int]]:
    return _scan(settings, until=("done",))


def verify(settings: WorkerSettings) -> Iterator[Mapping[str, int]]:
    """The ledger comes last, because the remote may have sound copies of its damaged events."""
    with connect(settings.conninfo) as connection:
        is_bound = sync_store.get(connection) is not None
    with memory_client(settings, timeout=3600) as memory:
        yield patiently(lambda: memory.post("/verification/derived"))["counts"]
        try:
            yield from exchange(settings, "verify") if is_bound else ()
        finally:
            ledger = patiently(lambda: memory.get("/verification/ledger"))
            yield {"events_checked": ledger["events"], "events_damaged": len(ledger["damaged"])}
    if ledger["damaged"]:
        ids = ", ".join(ledger["damaged"][:_DAMAGED_IDS_NAMED])
        raise HubError(
            f"Damaged events in the ledger: {len(ledger['damaged'])} ({ids}). See Verify in docs/backups.md."
        )


JOBS: Mapping[RunKind, Job] = {
    "tick": tick,
    "index": index,
    "embed": embed,
    "sync": exchange,
    "restore": partial(exchange, mode="restore"),
    "backup": back_up,
    "verify": verify,
}


def _scan(settings: WorkerSettings, until: tuple[str, ...], seconds: float = math.inf) -> Iterator[Mapping[str, int]]:
    deadline = time.monotonic() + seconds
    with search_client(settings) as search:
        scan = Scan(**patiently(lambda: search.post("/scans")))
        path, pause = f"/scans/{scan.id}", 0.02
        while scan.state not in until:
            if scan.state == "failed":
                raise HubError(scan.error or "The scan failed.")
            if time.monotonic() > deadline:
                raise HubError("The scan has not ended yet, and goes on. A disk or share may be slow or hung.")
            yield scan.counts
            time.sleep(pause)
            pause = min(pause * 1.3, 1)
            scan = Scan(**patiently(lambda: search.get(path)))
        yield scan.counts
