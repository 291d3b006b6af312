import logging
from dataclasses import dataclass

from celery import Celery
from kombu.exceptions import OperationalError

from ai_workspace.api.runs import RunKind, RunReply
from ai_workspace.common.errors import HubError
from ai_workspace.common.server.database import Connection, Pool, connect
from ai_workspace.common.server.logs import request_id
from workspace_worker.alerts import service as alerts
from workspace_worker.runs import sequels, store
from workspace_worker.runs.jobs import JOBS
from workspace_worker.settings import WorkerSettings

_MAX_ATTEMPTS = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runs:
    settings: WorkerSettings
    pool: Pool
    celery: Celery

    def start(self, kind: RunKind) -> RunReply:
        with self.pool.connection() as connection:
            run = store.enqueue(connection, kind)
        self._send(kind)
        return run

    def resend_lost(self) -> None:
        with self.pool.connection() as connection:
            kinds = store.unattended_kinds(connection)
        for kind in kinds:
            self._send(kind)

    def work_off(self, kind: RunKind) -> None:
        """Does every waiting run of a kind, unless another task is already doing so."""
        with connect(self.settings.conninfo) as connection:
            if not store.try_lock(connection, kind):
                return
            while run := store.start_next(connection, kind):
                # The other services log this run's calls under its id.
                request_id.set(run["id"])
                if run["attempts"] > _MAX_ATTEMPTS:
                    error: str | None = f"The worker was interrupted {_MAX_ATTEMPTS} times during this run."
                else:
                    error = self._attempt(connection, kind, run["id"])
                sequels.record_outcome(self.settings, connection, kind, failed=bool(error))
                for sequel in sequels.due_after(self.settings, connection, kind):
                    self.start(sequel)
                store.finish(connection, run["id"], error)
                log.info("Run %s (%s) %s", run["id"], kind, "failed" if error else "is done")
                alerts.deliver(self.settings, connection)

    def _attempt(self, connection: Connection, kind: RunKind, run_id: str) -> str | None:
        try:
            for counts in JOBS[kind](self.settings):
                store.add_counts(connection, run_id, counts)
        except HubError as error:
            return error.message
        except Exception:
            log.exception("Run %s (%s) raised", run_id, kind)
            return "The worker failed. Its log has the cause."
        return None

    def _send(self, kind: RunKind) -> None:
        try:
            self.celery.send_task(kind)
        except OperationalError:
            log.warning("Redis did not answer. The %s run stays queued and will be sent again.", kind)
