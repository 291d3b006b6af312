"""Forgets again, after a backup was restored, what had been forgotten since it was made.

The restore leaves the tombstones of the database that it replaced in the table `carried_over`, as rows in JSON. They
are applied here, before anything is served, since only now has the backup been migrated to this release.
"""

import logging
from datetime import datetime

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.common.server.database import one
from workspace_memory.context import Context
from workspace_memory.history import tombstones
from workspace_memory.model.event import utc_text
from workspace_memory.publication import event_file
from workspace_memory.store import events, ledger, projection

_FIELDS = ("id", "version", "digest", "type", "topic", "by", "session", "body")

log = logging.getLogger(__name__)


def forget_again(context: Context) -> None:
    connection = context.connection
    if not one(connection.execute("SELECT to_regclass('carried_over') AS found"))["found"]:
        return
    rows = connection.execute("SELECT source, content FROM carried_over").fetchall()
    deleted = [(row["content"]["message"], row["content"]["chat"]) for row in rows if row["source"] != "events"]
    tombstones.receive(connection, deleted, context.settings.time_zone)
    forgets = [row["content"] for row in rows if row["source"] == "events"]
    for row in forgets:
        fields = {name: row[name] for name in _FIELDS} | {"at": utc_text(datetime.fromisoformat(row["at"]))}
        try:
            ledger.receive(connection, [event_file.from_fields(fields)])
        except InvalidRequest:
            log.error("The tombstone %s was damaged, so what it had erased is back. Forget that again.", row["id"])
    events.mark_refined(connection, [row["id"] for row in forgets if row["refined"]])
    if forgets:
        # A tombstone may bear a name that its topic got only after the backup.
        keys = [row["topic"] for row in connection.execute("SELECT DISTINCT topic FROM events")]
        projection.refold(connection, keys)
    connection.execute("DROP TABLE carried_over")
