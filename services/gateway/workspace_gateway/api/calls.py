"""Performing an operation for a caller, whether it came by MCP, by REST or from a page."""

from collections.abc import Awaitable, Callable
from typing import Any

from ai_workspace.api.base import parse
from ai_workspace.api.catalogue import all_operations
from ai_workspace.api.checkouts import LOCATE
from ai_workspace.api.handoffs import HANDOFF
from ai_workspace.api.health import HEALTH
from ai_workspace.api.jobs import JobReply
from ai_workspace.api.notes import REMEMBER
from ai_workspace.api.operation import Operation, ReplyT, RequestT
from ai_workspace.api.recall import RECALL
from ai_workspace.api.research import FETCH, SEARCH
from workspace_gateway.api import health, memory, reads, research
from workspace_gateway.api.relay import relay
from workspace_gateway.auth.caller import Call
from workspace_gateway.upstream import Answer
from workspace_gateway.web.address import dashboard_address

OPERATIONS = all_operations()

# These need more than one service. Every other operation is relayed as it is.
_JOINS: dict[Operation[Any, Any], Callable[[Call, Any], Awaitable[Answer]]] = {
    RECALL: memory.recall_or_history,
    REMEMBER: memory.remember,
    HANDOFF: memory.handoff,
    LOCATE: memory.locate,
    SEARCH: research.search,
    FETCH: research.fetch,
    HEALTH: health.answer,
}


async def perform(call: Call, operation: Operation[RequestT, ReplyT], request: RequestT) -> Answer:
    call.caller.require_for(operation)
    for scope in operation.more_scopes(request):
        call.caller.require(scope)
    if join := _JOINS.get(operation):
        return await join(call, request)
    if "artifact_id" in operation.request.model_fields:
        return await reads.read(call, operation, request)
    answer = await relay(call, operation, request)
    if operation.reply is JobReply and answer.body["state"] == "pending":
        page = f"{dashboard_address(call.request)}/files/jobs/{answer.body['id']}"
        return Answer.of(answer.body | {"approvalUrl": page})
    return answer


async def ask(call: Call, operation: Operation[Any, ReplyT], **fields: Any) -> ReplyT:
    """For pages, whose fields come from forms."""
    return (await perform(call, operation, parse(operation.request, fields))).read(operation.reply)
