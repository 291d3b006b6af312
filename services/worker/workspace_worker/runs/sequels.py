"""What follows from the end of a run: alerts, and after a tick the sync and the night's backup."""

import shutil
from contextlib import suppress
from datetime import datetime

from ai_workspace.api.errors import HubError
from ai_workspace.api.runs import ListRuns, RunKind
from ai_workspace.common.server.database import Connection
from workspace_worker.alerts import service as alerts
from workspace_worker.backup import contents, retention
from workspace_worker.backup.folder import backups_in
from workspace_worker.peers import search_client
from workspace_worker.runs import embedding, store
from workspace_worker.settings import WorkerSettings
from workspace_worker.sync import store as sync_store


def record_outcome(settings: WorkerSettings, connection: Connection, kind: RunKind, *, failed: bool) -> None:
    if kind == "sync":
        alerts.record(connection, "sync", failed=failed and sync_store.get(connection) is not None)
    elif kind == "backup":
        alerts.record(connection, "backup", failed=failed)
    elif kind == "tick":
        alerts.record(connection, "disk", failed=disk_is_full(settings))
        # While search is down nothing is known of the roots, and health already says that it is.
        with suppress(HubError), search_client(settings, timeout=10) as search:
            alerts.record(connection, "root", failed=bool(search.get("/status")["facts"].get("offline_roots")))


def due_after(settings: WorkerSettings, connection: Connection, kind: RunKind) -> list[RunKind]:
    if kind != "tick":
        return []
    due: list[RunKind] = ["sync"] if sync_store.get(connection) else []
    return due + upkeep_due(settings, connection)


def upkeep_due(settings: WorkerSettings, connection: Connection) -> list[RunKind]:
    last_run = store.recent(connection, ListRuns(kind="backup", limit=1))
    # The run counts too, since the owner may move dumps elsewhere as they appear.
    made = [backup.created_at for backup in backups_in(settings.backups)]
    last_made = max(made + [run.queued_at for run in last_run if run.state == "done"], default=None)
    last_tried = next((run.queued_at for run in last_run if run.state != "done"), None)
    is_due = retention.is_due(datetime.now(settings.time_zone), settings.backup_hour, last_made, last_tried)
    due: list[RunKind] = ["backup"] if is_due and not contents.database_is_empty(settings) else []
    states = [run.state for run in store.recent(connection, ListRuns(kind="embed", limit=1))]
    if states not in (["queued"], ["running"]) and embedding.is_due(settings, last_failed=states == ["failed"]):
        due.append("embed")
    return due


def disk_is_full(settings: WorkerSettings) -> bool:
    """The worker cannot see the database's folder, but its own is beside it: another volume, or in AIW_HOME."""
    folder = next(each for each in (settings.sync_dir, *settings.sync_dir.parents) if each.exists())
    return shutil.disk_usage(folder).free // 2**20 < settings.alert_free_mib
