from fastapi import APIRouter, Request

from ai_workspace.api.memory import Acting
from ai_workspace.api.undo import UNDO, Undone, UndoRequest
from ai_workspace.common.server.operations import serve
from workspace_memory.context import memory_of
from workspace_memory.undo import service

router = APIRouter()


@serve(router, UNDO)
def undo(call: Acting[UndoRequest], http: Request) -> Undone:
    memory = memory_of(http)
    with memory.writing() as context:
        changed = service.undo(context, call.actor, call.request.event)
    memory.review_wanted.set()
    return Undone(changed=changed)
