"""Memory's read-only views for pages."""

from typing import Any

from ai_workspace.api import browse
from ai_workspace.api.base import parse
from ai_workspace.api.operation import Operation
from ai_workspace.common.client import Json
from ai_workspace.common.errors import InvalidRequest, NotFound
from workspace_gateway.api.calls import ask
from workspace_gateway.api.memory import fingerprints
from workspace_gateway.api.relay import relay
from workspace_gateway.auth import Call
from workspace_gateway.dashboard.paging import Paging

_SEARCH_SECONDS = 2.0


async def topic(call: Call, name: str) -> Json:
    try:
        return await ask(call, browse.TOPIC_HEAD, topic=name)
    except (InvalidRequest, NotFound):
        raise NotFound("No topic has this name. It may have been forgotten.") from None


async def item(call: Call, item_id: str) -> Json:
    found: Json = (await _with_evidence(call, browse.ITEM, id=item_id))["results"][0]
    return found


async def whole_list(call: Call, key: str, name: str, paging: Paging) -> Json:
    return await _with_evidence(call, browse.WHOLE_LIST, topic=key, name=name, **paging.window)


async def changed_evidence(call: Call, key: str | None, paging: Paging) -> Json:
    return await _with_evidence(call, browse.CHANGED_EVIDENCE, topic=key, **paging.window)


async def _with_evidence(call: Call, operation: Operation[Any, browse.Items], **fields: Any) -> Json:
    """`unchecked` is set when there is evidence and search did not answer about it."""
    request = parse(operation.request, fields)
    reply = (await relay(call, operation, request)).body
    if not reply["evidence_ids"]:
        return reply
    documents = await fingerprints(call, reply["evidence_ids"], _SEARCH_SECONDS)
    return (
        (await relay(call, operation, request, documents=documents)).body if documents else reply | {"unchecked": True}
    )
