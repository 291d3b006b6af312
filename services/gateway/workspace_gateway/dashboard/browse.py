"""Memory's read-only views for pages."""

from typing import Any

from ai_workspace.api import browse
from ai_workspace.api.base import parse
from ai_workspace.api.errors import InvalidRequest, NotFound
from ai_workspace.api.operation import Operation
from workspace_gateway.api.calls import ask
from workspace_gateway.api.memory import fingerprints
from workspace_gateway.api.relay import relay
from workspace_gateway.auth.caller import Call
from workspace_gateway.dashboard.paging import Paging

_SEARCH_SECONDS = 2.0


class UncheckedItems(browse.Items):
    """They have evidence, and search did not answer about it."""

    unchecked: bool = True


async def topic(call: Call, name: str) -> browse.TopicHead:
    try:
        return await ask(call, browse.TOPIC_HEAD, topic=name)
    except (InvalidRequest, NotFound):
        raise NotFound("No topic has this name. It may have been forgotten.") from None


async def item(call: Call, item_id: str) -> browse.FullItem:
    return (await _with_evidence(call, browse.ITEM, id=item_id)).results[0]


async def whole_list(call: Call, key: str, name: str, paging: Paging) -> browse.Items:
    return await _with_evidence(call, browse.WHOLE_LIST, topic=key, name=name, **paging.window)


async def changed_evidence(call: Call, key: str | None, paging: Paging) -> browse.Items:
    return await _with_evidence(call, browse.CHANGED_EVIDENCE, topic=key, **paging.window)


async def _with_evidence(call: Call, operation: Operation[Any, browse.Items], **fields: Any) -> browse.Items:
    request = parse(operation.request, fields)
    answer = await relay(call, operation, request)
    found = answer.read(browse.Items)
    if not found.evidence_ids:
        return found
    if documents := await fingerprints(call, found.evidence_ids, _SEARCH_SECONDS):
        return (await relay(call, operation, request, documents=documents)).read(browse.Items)
    return answer.read(UncheckedItems)
