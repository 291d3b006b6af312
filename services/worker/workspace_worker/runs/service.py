import logging
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

from celery import Celery
from celery.exceptions import Ignore

from ai_workspace.api.errors import HubError
from ai_workspace.api.runs import RunKind, RunReply
from ai_workspace.common.server.database import Connection, Pool, connect
from ai_workspace.common.server.logs import request_id
from workspace_worker.alerts import service as alerts
from workspace_worker.runs import idleness, sequels, store
from workspace_worker.runs.jobs import JOBS
from workspace_worker.settings import WorkerSettings

_MAX_ATTEMPTS = 5

log = logging.getLogger(__name__)


class RunFailed(Exception):
    """What Flower shows. It has the error's code only, since the message can name a file or a remote."""


class Runs:
    def __init__(self, settings: WorkerSettings, pool: Pool, celery: Celery) -> None:
        self.settings, self.pool, self._celery = settings, pool, celery
        self._turns = {kind: Lock() for kind in JOBS}
        # Celery tries to send until Redis is back, and no caller waits for that.
        self._sender = ThreadPoolExecutor(1)
        self._has_ticked = False

    def start(self, kind: RunKind) -> RunReply:
        with self.pool.connection() as connection:
            run = store.enqueue(connection, kind)
        self.send_waiting(kind)
        return run

    def tick_if_needed(self) -> None:
        """The first is always needed, since an upgrade or a change of settings may have left work."""
        self.send_waiting()
        with self.pool.connection() as connection:
            is_needed = not self._has_ticked or idleness.tick_has_work(self.settings, connection)
        if is_needed:
            self.start("tick")

    def send_waiting(self, kind: RunKind | None = None) -> None:
        """Sends the next run of each kind that is not at work. Sending one twice does no harm."""
        with self.pool.connection() as connection:
            for run in store.next_of_each_kind(connection, kind):
                if not self._turns[run.kind].locked():
                    self._sender.submit(self._celery.send_task, run.kind, task_id=run.id)

    def perform(self, kind: RunKind, run_id: str) -> dict[str, int]:
        if not self._turns[kind].acquire(blocking=False):
            raise Ignore
        try:
            with connect(self.settings.conninfo) as connection:
                attempt = store.begin(connection, kind, run_id)
                error = self._carry_out(connection, kind, run_id, attempt) if attempt else None
                counts = store.get(connection, run_id).counts if attempt else None
        finally:
            self._turns[kind].release()
        self.send_waiting(kind)
        if counts is None:
            raise Ignore
        if error:
            raise RunFailed(f"{error.code} after {counts}. GET /api/v1/runs/{run_id} has the message.")
        return counts

    def _carry_out(self, connection: Connection, kind: RunKind, run_id: str, attempt: int) -> HubError | None:
        # The other services log this run's calls under its id.
        request_id.set(run_id)
        self._has_ticked |= kind == "tick"
        error = None
        try:
            if attempt > _MAX_ATTEMPTS:
                raise HubError(f"The worker was interrupted {_MAX_ATTEMPTS} times during this run.")
            for counts in JOBS[kind](self.settings):
                store.add_counts(connection, run_id, counts)
        except HubError as refusal:
            error = refusal
        except Exception:
            log.exception("Run %s (%s) raised", run_id, kind)
            error = HubError("The worker failed. Its log has the cause.")
        sequels.record_outcome(self.settings, connection, kind, failed=bool(error))
        for sequel in sequels.due_after(self.settings, connection, kind):
            self.start(sequel)
        store.finish(connection, run_id, error.message if error else None)
        log.info("Run %s (%s) %s", run_id, kind, "failed" if error else "is done")
        alerts.deliver(self.settings, connection)
        return error
