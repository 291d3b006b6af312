from fastapi import APIRouter, Request, Response

from ai_workspace.api.memory import Acting
from ai_workspace.api.recall import TopicsRequest
from workspace_memory.context import memory_of
from workspace_memory.replies import reply
from workspace_memory.topics import service

router = APIRouter()


@router.post("/topics")
def list_topics(http: Request, call: Acting[TopicsRequest]) -> Response:
    with memory_of(http).reading() as context:
        return reply(service.list_topics(context, call.request))
