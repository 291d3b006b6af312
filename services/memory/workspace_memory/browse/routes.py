from fastapi import APIRouter, Request, Response

from ai_workspace.api.browse import (
    ActivityRequest,
    AnyTopicRequest,
    ItemRequest,
    ListRequest,
    TopicPageRequest,
    TopicRequest,
)
from ai_workspace.api.memory import Acting
from workspace_memory.browse import service
from workspace_memory.context import memory_of
from workspace_memory.replies import reply

router = APIRouter(prefix="/browse")


@router.post("/activity")
def activity(http: Request, call: Acting[ActivityRequest]) -> Response:
    with memory_of(http).reading() as context:
        return reply(service.activity(context, call.request.days))


@router.post("/topic")
def head(http: Request, call: Acting[TopicRequest]) -> Response:
    with memory_of(http).reading() as context:
        return reply(service.head(context, call.request.topic))


@router.post("/item")
def item(http: Request, call: Acting[ItemRequest]) -> Response:
    with memory_of(http).reading() as context:
        return reply(service.item(context, call.request.id, call.documents))


@router.post("/list")
def whole_list(http: Request, call: Acting[ListRequest]) -> Response:
    with memory_of(http).reading() as context:
        return reply(service.whole_list(context, call.request, call.documents))


@router.post("/changed-evidence")
def changed_evidence(http: Request, call: Acting[AnyTopicRequest]) -> Response:
    with memory_of(http).reading() as context:
        return reply(service.changed_evidence(context, call.request, call.documents))


@router.post("/timeline")
def timeline(http: Request, call: Acting[TopicPageRequest]) -> Response:
    with memory_of(http).reading() as context:
        return reply(service.timeline(context, call.request))


@router.post("/replaced")
def replaced_decisions(http: Request, call: Acting[TopicPageRequest]) -> Response:
    with memory_of(http).reading() as context:
        return reply(service.replaced_decisions(context, call.request))


@router.post("/handoffs")
def handoffs(http: Request, call: Acting[AnyTopicRequest]) -> Response:
    with memory_of(http).reading() as context:
        return reply(service.handoffs(context, call.request))
