from fastapi import APIRouter, Request

from ai_workspace.api.memory import Acting
from ai_workspace.api.recall import RECALL, RecallRequest
from ai_workspace.common.client import Json
from ai_workspace.common.server.operations import serve
from workspace_memory.context import memory_of
from workspace_memory.recall import service

router = APIRouter()


@serve(router, RECALL)
def recall(call: Acting[RecallRequest], http: Request) -> Json:
    with memory_of(http).reading() as context:
        return service.recall(context, call.actor, call.request, call.documents)
