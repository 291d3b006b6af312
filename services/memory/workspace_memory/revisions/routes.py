from fastapi import APIRouter, Request

from ai_workspace.api.memory import Acting
from ai_workspace.api.notes import REVISE, Revise, Revision
from ai_workspace.common.server.operations import serve
from workspace_memory.context import memory_of
from workspace_memory.revisions import service

router = APIRouter()


@serve(router, REVISE)
def revise(call: Acting[Revise], http: Request) -> Revision:
    return service.revise(memory_of(http), call.actor, call.request)
