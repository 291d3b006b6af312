from fastapi import APIRouter, Request

from ai_workspace.api.checkpoint import Checkpoint
from ai_workspace.api.memory import Acting
from ai_workspace.api.notes import REMEMBER, SAVE_CHECKPOINT, Receipt, Remember
from ai_workspace.common.server.operations import serve
from workspace_memory.context import memory_of
from workspace_memory.notes import service

router = APIRouter()


@serve(router, SAVE_CHECKPOINT)
def save_checkpoint(call: Acting[Checkpoint], http: Request) -> Receipt:
    return service.save_checkpoint(memory_of(http), call.actor, call.request)


@serve(router, REMEMBER)
def remember(call: Acting[Remember], http: Request) -> Receipt:
    return service.remember(memory_of(http), call.actor, call.request, call.documents)
