from fastapi import APIRouter, Request

from ai_workspace.api.memory import Acting
from ai_workspace.api.recall import LIST_TOPICS, Topics, TopicsRequest
from ai_workspace.common.server.operations import serve
from workspace_memory.context import memory_of
from workspace_memory.topics import service

router = APIRouter()


@serve(router, LIST_TOPICS)
def list_topics(call: Acting[TopicsRequest], http: Request) -> Topics:
    with memory_of(http).reading() as context:
        return service.list_topics(context, call.request)
