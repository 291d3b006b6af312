"""Whether the tick that beat calls for has anything to do. Finding out writes nothing, so an idle disk can sleep."""

from ai_workspace.api.errors import HubError
from ai_workspace.api.runs import ListRuns
from ai_workspace.common.server.database import Connection
from workspace_worker.alerts import service as alerts
from workspace_worker.peers import memory_client, search_client
from workspace_worker.runs import sequels, store
from workspace_worker.settings import WorkerSettings
from workspace_worker.sync import service as sync
from workspace_worker.sync import store as sync_store


def tick_has_work(settings: WorkerSettings, connection: Connection) -> bool:
    """Any doubt counts as work: the tick then records what is wrong."""
    last = store.recent(connection, ListRuns(kind="tick", limit=1))
    if any(run.state != "done" for run in last) or alerts.any_failure(connection):
        return True
    if sequels.disk_is_full(settings) or sequels.upkeep_due(settings, connection):
        return True
    try:
        with memory_client(settings, timeout=10) as memory, search_client(settings, timeout=10) as search:
            found = search.request("POST", "/scans/hint", query={"scan": settings.tick_scans})
            if found["offline_roots"] or memory.get("/tick/due")["due"]:
                return True
        binding = sync_store.get(connection)
        return binding is not None and not sync.is_level(settings, binding)
    except (HubError, OSError):
        return True
