"""Memory's read-only views for pages. The shapes are in contracts/browse.py."""

from pydantic import BaseModel

from ai_workspace.api.base import parse
from ai_workspace.api.browse import (
    ActivityRequest,
    AnyTopicRequest,
    ItemRequest,
    ListRequest,
    TopicPageRequest,
    TopicRequest,
)
from ai_workspace.common.client import Json
from ai_workspace.common.errors import InvalidRequest, NotFound
from workspace_gateway.access import Call
from workspace_gateway.dashboard.paging import Paging
from workspace_gateway.memory.service import _ask, _fingerprints

_SEARCH_SECONDS = 2.0


async def activity(call: Call) -> Json:
    return await _ask(call, "/browse/activity", ActivityRequest())


async def topic(call: Call, name: str) -> Json:
    try:
        return await _ask(call, "/browse/topic", parse(TopicRequest, {"topic": name}))
    except (InvalidRequest, NotFound):
        raise NotFound("No topic has this name. It may have been forgotten.") from None


async def item(call: Call, item_id: str) -> Json:
    found: Json = (await _with_evidence(call, "/browse/item", parse(ItemRequest, {"id": item_id})))["results"][0]
    return found


async def whole_list(call: Call, key: str, name: str, paging: Paging) -> Json:
    return await _with_evidence(call, "/browse/list", parse(ListRequest, {"topic": key, "name": name, **paging.window}))


async def changed_evidence(call: Call, key: str | None, paging: Paging) -> Json:
    return await _with_evidence(call, "/browse/changed-evidence", AnyTopicRequest(topic=key, **paging.window))


async def timeline(call: Call, key: str, paging: Paging) -> Json:
    return await _ask(call, "/browse/timeline", TopicPageRequest(topic=key, **paging.window))


async def replaced(call: Call, key: str, paging: Paging) -> Json:
    return await _ask(call, "/browse/replaced", TopicPageRequest(topic=key, **paging.window))


async def handoffs(call: Call, key: str | None, paging: Paging) -> Json:
    return await _ask(call, "/browse/handoffs", AnyTopicRequest(topic=key, **paging.window))


async def _with_evidence(call: Call, path: str, request: BaseModel) -> Json:
    """`unchecked` is set when there is evidence and search did not answer about it."""
    reply = await _ask(call, path, request)
    if not reply["evidence_ids"]:
        return reply
    documents = await _fingerprints(call, reply["evidence_ids"], _SEARCH_SECONDS)
    return await _ask(call, path, request, documents) if documents else reply | {"unchecked": True}
