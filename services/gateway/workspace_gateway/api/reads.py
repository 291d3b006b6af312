"""Remembers which version of a document each agent read, so that its evidence is of that version."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from psycopg.errors import DiskFull

from ai_workspace.api.operation import Operation
from workspace_gateway.api.relay import relay
from workspace_gateway.auth.caller import Call
from workspace_gateway.database import query
from workspace_gateway.upstream import Answer


async def read(call: Call, operation: Operation[Any, Any], request: Any) -> Answer:
    """For any operation that shows the content of the document `artifact_id`."""
    answer = await relay(call, operation, request)
    if sha256 := answer.body.get("content_sha256"):
        # Agents can still read.
        with suppress(DiskFull):
            await _record(call, request.artifact_id, sha256)
    return answer


async def hashes_read(call: Call, ids: Sequence[str]) -> dict[str, str]:
    """By the caller's own token, or else by another of the same name. After a month, a read no longer counts."""
    rows = await query(
        call.hub.pool,
        """SELECT DISTINCT ON (document) document, sha256 FROM reads
           WHERE caller = %s AND document = ANY(%s) AND at > now() - interval '30 days'
           ORDER BY document, token_id = %s DESC, at DESC""",
        [call.caller.name, list(ids), call.caller.token_id],
    )
    return {row["document"]: row["sha256"] for row in rows}


async def _record(call: Call, document: str, sha256: str) -> None:
    # Reading on in the same version writes nothing.
    await query(
        call.hub.pool,
        """INSERT INTO reads SELECT %(caller)s, %(document)s, %(token)s, %(sha256)s, now()
           WHERE NOT EXISTS (SELECT FROM reads WHERE caller = %(caller)s AND document = %(document)s
                             AND token_id = %(token)s AND sha256 = %(sha256)s AND at > now() - interval '1 hour')
           ON CONFLICT (caller, document, token_id) DO UPDATE SET sha256 = excluded.sha256, at = excluded.at""",
        {"caller": call.caller.name, "document": document, "token": call.caller.token_id, "sha256": sha256},
    )
