"""Sends records to the server in batches, and gathers what it says of each."""

import json
from collections.abc import Iterable
from typing import get_args

from ai_workspace.api.transfer import IMPORT, MAX_IMPORT_BYTES
from ai_workspace.cli.transfer.entries import Located
from ai_workspace.cli.transfer.report import Heading, Report
from ai_workspace.common.client import Client, Json

_BATCH_RECORDS = 200
_BATCH_BYTES = 2_000_000


def send(client: Client, records: Iterable[Located], options: Json, report: Report) -> None:
    batch: list[Located] = []
    size = 0
    for located in records:
        own_size = len(json.dumps(located.record))
        if own_size > MAX_IMPORT_BYTES - _BATCH_RECORDS:
            report.skip(located.where, "It is too large to import.")
            continue
        if len(batch) == _BATCH_RECORDS or size + own_size > _BATCH_BYTES:
            _send_batch(client, batch, options, report)
            batch, size = [], 0
        batch.append(located)
        size += own_size
    _send_batch(client, batch, options, report)


def _send_batch(client: Client, batch: list[Located], options: Json, report: Report) -> None:
    reply = client.call(IMPORT, records=[located.record for located in batch], **options)
    report.counts.update(added=reply.added, unchanged=reply.unchanged)
    for heading in get_args(Heading):
        for remark in getattr(reply, heading):
            report.remark(heading, batch[remark.position].where, remark.message)
