"""The `embed` run. Memory and search make their vectors by themselves; it follows them until they have caught up."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial

from ai_workspace.api.embedding import Backlog, Lane
from ai_workspace.api.errors import HubError
from ai_workspace.common.client import Client
from workspace_worker.peers import memory_client, patiently, search_client
from workspace_worker.settings import WorkerSettings

# Fewer are done before anyone could look.
_WORTH_A_RUN = 200
_OUTAGE_SECONDS = 60


def embed(settings: WorkerSettings) -> Iterator[Mapping[str, int]]:
    with memory_client(settings) as memory, search_client(settings) as search:
        lanes = _lanes(memory, search)
        first = backlogs = {lane: _backlog(client, lane) for lane, client in lanes.items()}
        pause, answered_at = 0.02, time.monotonic()
        while True:
            waiting = sum(each.waiting for each in backlogs.values() if each.state != "off")
            yield {"embedded": sum(first[lane].waiting - backlogs[lane].waiting for lane in lanes), "pending": waiting}
            if not waiting:
                return
            if not any(each.waiting and each.state == "unavailable" for each in backlogs.values()):
                answered_at = time.monotonic()
            elif time.monotonic() - answered_at > _OUTAGE_SECONDS:
                raise HubError("The embedder is not answering. The work goes on by itself when it is back.")
            time.sleep(pause := min(pause * 1.2, 5))
            backlogs = {lane: _backlog(client, lane, first[lane].mark) for lane, client in lanes.items()}


def is_due(settings: WorkerSettings, *, last_failed: bool) -> bool:
    """So that long work shows among the runs and in Flower, and a failure that is over stops showing in health."""
    with suppress(HubError), memory_client(settings, 10) as memory, search_client(settings, 10) as search:
        backlogs = [Backlog(**client.get(f"/backlog/{lane}")) for lane, client in _lanes(memory, search).items()]
        is_long = sum(each.waiting for each in backlogs) >= _WORTH_A_RUN
        return (is_long or last_failed) and all(each.state != "unavailable" for each in backlogs)
    return False


def _lanes(memory: Client, search: Client) -> dict[Lane, Client]:
    return {"memory": memory, "documents": search, "chats": memory}


def _backlog(client: Client, lane: Lane, mark: int | None = None) -> Backlog:
    return Backlog(**patiently(partial(client.get, f"/backlog/{lane}", mark=mark)))
