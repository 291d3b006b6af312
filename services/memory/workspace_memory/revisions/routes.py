from fastapi import APIRouter, Request, Response

from ai_workspace.api.memory import Acting
from ai_workspace.api.notes import Revise
from workspace_memory.context import memory_of
from workspace_memory.replies import reply
from workspace_memory.revisions import service

router = APIRouter()


@router.post("/revisions")
def revise(http: Request, call: Acting[Revise]) -> Response:
    with memory_of(http).writing() as context:
        return reply(service.revise(context, call.actor, call.request))
