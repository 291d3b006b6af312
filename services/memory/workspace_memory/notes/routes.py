from fastapi import APIRouter, Request, Response

from ai_workspace.api.checkpoint import Checkpoint
from ai_workspace.api.memory import Acting
from ai_workspace.api.notes import Remember
from workspace_memory.context import memory_of
from workspace_memory.notes import service
from workspace_memory.replies import reply

router = APIRouter()


@router.post("/checkpoints")
def save_checkpoint(http: Request, call: Acting[Checkpoint]) -> Response:
    with memory_of(http).writing(brief=True) as context:
        return reply(service.save_checkpoint(context, call.actor, call.request))


@router.post("/notes")
def remember(http: Request, call: Acting[Remember]) -> Response:
    with memory_of(http).writing(brief=True) as context:
        return reply(service.remember(context, call.actor, call.request, call.documents))
