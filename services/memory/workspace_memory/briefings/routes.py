from functools import partial

from fastapi import APIRouter, Request

from ai_workspace.api.memory import Acting
from ai_workspace.api.recall import RECALL, RECALL_HISTORY, Recall, RecallRequest
from ai_workspace.common.client import Json
from ai_workspace.common.server.operations import serve
from workspace_memory.briefings.service import with_unsaved
from workspace_memory.context import Memory, memory_of
from workspace_memory.recall import service

router = APIRouter()


@serve(router, RECALL)
def recall(call: Acting[RecallRequest], http: Request) -> Recall | Json:
    return _recall(memory_of(http), call, with_chats=False)


@serve(router, RECALL_HISTORY)
def recall_with_chats(call: Acting[RecallRequest], http: Request) -> Recall | Json:
    return _recall(memory_of(http), call, with_chats=True)


def _recall(memory: Memory, call: Acting[RecallRequest], *, with_chats: bool) -> Recall | Json:
    of_ledger = partial(service.recall, memory, call.actor, documents=call.documents)
    return with_unsaved(memory, call.request, of_ledger, with_chats=with_chats)
