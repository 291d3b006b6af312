"""The worker's share of health. Any token may read it, so it has no address, path or content."""

from datetime import datetime

import redis

from ai_workspace.api.health import Condition, ServiceStatus, notice
from ai_workspace.common.server.queue import broker_url
from workspace_worker.alerts import service as alerts
from workspace_worker.runs import store
from workspace_worker.runs.service import Runs
from workspace_worker.sync import service as sync
from workspace_worker.sync import store as sync_store

_CONFLICT = "A conflict has stopped publishing. `ai-workspace sync --status` says what to do."
_SET_ASIDE = "Files set aside in the Git repository: {count}. `ai-workspace sync --status` lists them."


def worker_status(runs: Runs) -> ServiceStatus:
    def local(instant: datetime) -> str:
        return instant.astimezone(runs.settings.time_zone).isoformat(timespec="seconds")

    with runs.pool.connection() as connection:
        last, binding = store.last_finished(connection), sync_store.get(connection)
        incidents = alerts.incidents(runs.settings, connection)
    publication = sync.status(runs.settings, binding)
    facts: dict[str, int | str] = {f"last_{run.kind}": local(run.finished_at) for run in last if run.finished_at}
    facts["publication"] = publication.state
    if publication.commit and publication.verified_at:
        facts |= {"publication_commit": publication.commit, "publication_verified_at": local(publication.verified_at)}
    # Each trouble is told once: by its incident if it has one, and a sync's only while it stands.
    told = {incident.subject for incident in incidents} | {"restore"}
    told |= {"sync"} if publication.conflicts or not binding else set()
    warnings = [notice(incident.subject, incident.notice, since=incident.since) for incident in incidents]
    if publication.conflicts:
        warnings.append(notice("sync_conflict", _CONFLICT))
    if count := len(publication.set_aside):
        warnings.append(notice("set_aside", _SET_ASIDE, count=count))
    failed = (run for run in last if run.state == "failed" and run.kind not in told)
    warnings += [
        notice("run_failed", "The last {kind} run failed (run {id}).", kind=run.kind, id=run.id) for run in failed
    ]
    return ServiceStatus(components={"redis": _redis(runs)}, facts=facts, warnings=warnings)


def _redis(runs: Runs) -> Condition:
    try:
        with redis.Redis.from_url(broker_url(runs.settings), socket_timeout=1, socket_connect_timeout=1) as broker:
            broker.ping()
    except redis.RedisError:
        return "unavailable"
    return "ok"
