from fastapi import APIRouter, Request, Response

from ai_workspace.api.memory import Acting
from ai_workspace.api.recall import RecallRequest
from workspace_memory.context import memory_of
from workspace_memory.recall import service
from workspace_memory.replies import reply

router = APIRouter()


@router.post("/recall")
def recall(http: Request, call: Acting[RecallRequest]) -> Response:
    with memory_of(http).reading() as context:
        return reply(service.recall(context, call.actor, call.request, call.documents))
