from fastapi import APIRouter, Request

from ai_workspace.api.base import Reply
from ai_workspace.api.checkouts import ADD_CHAT_LINES, LOCATE, REPORT_WORK, ChatLines, Locate, Located, WorkReport
from ai_workspace.api.history import Stored
from ai_workspace.api.memory import Acting
from ai_workspace.common.server.operations import serve
from workspace_memory.context import memory_of
from workspace_memory.unsaved import service

router = APIRouter()


@serve(router, LOCATE)
def locate(call: Acting[Locate], http: Request) -> Located:
    with memory_of(http).apart() as context:
        return service.locate(context, call.actor, call.request)


@serve(router, REPORT_WORK)
def report_work(call: Acting[WorkReport], http: Request) -> Reply:
    with memory_of(http).apart() as context:
        service.report_work(context, call.actor, call.request)
    return Reply()


@serve(router, ADD_CHAT_LINES)
def add_chat_lines(call: Acting[ChatLines], http: Request) -> Stored:
    return service.add_chat_lines(memory_of(http), call.request)
