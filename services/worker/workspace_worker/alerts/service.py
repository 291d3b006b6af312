"""A notice is one of a few fixed sentences and a time, so it can hold no content, path or name."""

import logging
from datetime import datetime
from typing import Literal, NamedTuple

import httpx2

from ai_workspace.common.server.database import Connection
from workspace_worker.settings import WorkerSettings

Subject = Literal["sync", "backup", "root", "disk"]


class _Rule(NamedTuple):
    failures: int
    notice: str


_RULES: dict[str, _Rule] = {
    "sync": _Rule(3, "Git sync has been failing since {since}. `ai-workspace sync --status` says why."),
    "backup": _Rule(2, "Backups have been failing since {since}. `ai-workspace backup` says why."),
    "root": _Rule(3, "A document root has been offline since {since}. `ai-workspace index --status` says why."),
    "disk": _Rule(1, "The server's disk has been nearly full since {since}. Nothing can be saved once it is."),
}

log = logging.getLogger(__name__)


class Incident(NamedTuple):
    subject: str
    since: str
    notice: str
    delivered: bool


def record(connection: Connection, subject: Subject, *, failed: bool) -> None:
    if failed:
        connection.execute(
            """INSERT INTO incidents (subject) VALUES (%s)
               ON CONFLICT (subject) DO UPDATE SET failures = incidents.failures + 1""",
            [subject],
        )
    else:
        connection.execute("DELETE FROM incidents WHERE subject = %s", [subject])


def any_failure(connection: Connection) -> bool:
    return bool(connection.execute("SELECT FROM incidents").rowcount)


def incidents(settings: WorkerSettings, connection: Connection) -> list[Incident]:
    def local(instant: datetime) -> str:
        return instant.astimezone(settings.time_zone).isoformat(timespec="seconds")

    return [
        Incident(row["subject"], local(row["since"]), rule.notice.format(since=local(row["since"])), row["delivered"])
        for row in connection.execute("SELECT * FROM incidents ORDER BY since")
        if row["failures"] >= (rule := _RULES[row["subject"]]).failures
    ]


def deliver(settings: WorkerSettings, connection: Connection) -> None:
    """A notice that the webhook did not take is sent again after the next run."""
    if settings.alert_webhook is None:
        return
    with connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(hashtext('alerts'))")
        for incident in incidents(settings, connection):
            if not incident.delivered and _post(str(settings.alert_webhook), incident):
                connection.execute("UPDATE incidents SET delivered = true WHERE subject = %s", [incident.subject])


def _post(webhook: str, incident: Incident) -> bool:
    text = f"AI Workspace Hub: {incident.notice}"
    # Slack shows `text`, and Discord `content`.
    body = {"text": text, "content": text, "subject": incident.subject, "since": incident.since}
    try:
        with httpx2.stream("POST", webhook, json=body, timeout=10, trust_env=webhook.startswith("https:")) as reply:
            reply.raise_for_status()
    except httpx2.HTTPError as error:
        # The error's own text has the address, which is often a secret.
        log.warning("The alert webhook did not take a notice (%s).", type(error).__name__)
        return False
    return True
