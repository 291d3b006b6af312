from fastapi import APIRouter, Request

from ai_workspace.api.memory import Acting
from ai_workspace.api.recall import RECALL, Recall, RecallRequest
from ai_workspace.common.server.operations import serve
from workspace_memory.context import memory_of
from workspace_memory.recall import service

router = APIRouter()


@serve(router, RECALL)
def recall(call: Acting[RecallRequest], http: Request) -> Recall:
    return service.recall(memory_of(http), call.actor, call.request, call.documents)
