from fastapi import APIRouter, Request, Response

from ai_workspace.api.handoffs import HandoffRequest, InboxRequest
from ai_workspace.api.memory import Acting
from workspace_memory.context import memory_of
from workspace_memory.handoffs import service
from workspace_memory.handoffs.inbox import inbox
from workspace_memory.replies import reply

router = APIRouter()


@router.post("/handoffs")
def act(http: Request, call: Acting[HandoffRequest]) -> Response:
    with memory_of(http).writing(brief=True) as context:
        return reply(service.act(context, call.actor, call.request))


@router.post("/inbox")
def read_inbox(http: Request, call: Acting[InboxRequest]) -> Response:
    with memory_of(http).reading() as context:
        return reply(inbox(context, call.actor, call.request))
