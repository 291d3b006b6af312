from fastapi import APIRouter, Request

from ai_workspace.api.checkouts import HINTS, Hints, HintsRequest
from ai_workspace.api.memory import Acting
from ai_workspace.common.server.operations import serve
from workspace_memory.context import memory_of
from workspace_memory.hints import service

router = APIRouter()


@serve(router, HINTS)
def hints(call: Acting[HintsRequest], http: Request) -> Hints:
    with memory_of(http).reading() as context:
        return Hints(results=service.hints(context, call.actor, call.request))
