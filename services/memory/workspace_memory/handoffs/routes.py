from fastapi import APIRouter, Request

from ai_workspace.api.handoffs import (
    AGENT_OF_MODEL,
    HANDOFF,
    INBOX,
    AgentName,
    HandoffReceipt,
    HandoffRequest,
    Inbox,
    InboxRequest,
    ModelName,
)
from ai_workspace.api.memory import Acting
from ai_workspace.common.server.operations import serve
from workspace_memory.context import memory_of
from workspace_memory.handoffs import service
from workspace_memory.handoffs.inbox import inbox

router = APIRouter()


@serve(router, HANDOFF)
def act(call: Acting[HandoffRequest], http: Request) -> HandoffReceipt:
    with memory_of(http).writing(service.scope_of(call.actor, call.request), brief=True) as context:
        return service.act(context, call.actor, call.request)


@serve(router, INBOX)
def read_inbox(call: Acting[InboxRequest], http: Request) -> Inbox:
    with memory_of(http).reading() as context:
        return inbox(context, call.actor, call.request)


@serve(router, AGENT_OF_MODEL)
def agent_of_model(call: Acting[ModelName], http: Request) -> AgentName:
    with memory_of(http).reading() as context:
        return AgentName(agent=service.agent_of_model(context.connection, call.request.model))
